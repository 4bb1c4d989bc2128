package lsp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// wentBack is the result of a command that has taken a session back, or forked it.
type wentBack struct {
	Session string `json:"session"`
	Input   string `json:"input,omitempty"` // the user's message, to be edited
	Text    string `json:"text,omitempty"`

	account event.Account
}

func (s *server) undo(_ context.Context, arg argument) (any, error) {
	s.goBackBehind(func() (wentBack, error) {
		undone, err := s.agent.Undo(s.ctx, arg.Session)
		return wentBack{Session: undone.Session, account: undone.Account()}, err
	})
	return nil, nil
}

func (s *server) redo(ctx context.Context, arg argument) (any, error) {
	return s.goBack(ctx, func() (wentBack, error) {
		redone, err := s.agent.Redo(s.ctx, arg.Session)
		return wentBack{Session: redone.Session, account: redone.Account()}, err
	})
}

func (s *server) rewind(ctx context.Context, arg argument) (any, error) {
	if err := arg.readNumber(); err != nil {
		return nil, err
	}
	if arg.Message == 0 {
		return nil, errors.New("agentd.rewind needs the number of one of your messages, from 1")
	}
	id := s.sessionOf(arg)
	return s.goBack(ctx, func() (wentBack, error) {
		rewound, err := s.agent.Rewind(s.ctx, id, arg.Message, arg.Only)
		return wentBack{Session: rewound.Session, Input: rewound.Input, account: rewound.Account()}, err
	})
}

func (s *server) fork(ctx context.Context, arg argument) (any, error) {
	if err := arg.readNumber(); err != nil {
		return nil, err
	}
	id := s.sessionOf(arg)
	jsonrpc2.Async(ctx)
	forked, err := s.agent.Fork(id, arg.Message)
	if err != nil {
		return nil, err
	}
	s.meanNext(forked.Session)
	if !s.can.plugin() {
		s.show(protocol.MessageTypeInfo, "Forked. agentd.resume with a prompt goes on in the new session, "+forked.Session+".")
	}
	return wentBack{Session: forked.Session, Input: forked.Input}, s.showSession(forked.Session)
}

// readNumber takes the message and the part from words such as "2 files", as they are typed in an editor's command line.
func (a *argument) readNumber() (err error) {
	number, only, _ := strings.Cut(strings.TrimSpace(a.Prompt), " ")
	if number != "" {
		a.Message, err = strconv.Atoi(number)
		a.Only = strings.TrimSpace(only)
	}
	if err != nil {
		return fmt.Errorf("%q is not the number of a message. They count from 1", text.Brief(number, 40))
	}
	return nil
}

// goBack answers a plugin once the work is done. Any other editor may apply no edit while it waits for a command.
func (s *server) goBack(ctx context.Context, work func() (wentBack, error)) (any, error) {
	if !s.can.plugin() {
		s.goBackBehind(work)
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	s.undoMu.Lock()
	defer s.undoMu.Unlock()
	result, err := work()
	if err != nil {
		return nil, err
	}
	result.Text = result.account.String()
	s.reopenFindings()
	s.refreshView(result.Session)
	return result, nil
}

// goBackBehind does the work behind its command, and tells of it in a message.
func (s *server) goBackBehind(work func() (wentBack, error)) {
	s.spawn(func() {
		s.undoMu.Lock() // two in quick succession take back two turns
		defer s.undoMu.Unlock()
		switch result, err := work(); {
		case errors.Is(err, agent.ErrNothingToUndo), errors.Is(err, agent.ErrNothingToRedo):
			s.show(protocol.MessageTypeInfo, text.Capitalize(err.Error())+".")
		case err != nil:
			s.show(protocol.MessageTypeError, err.Error())
		default:
			s.showRow(present.RowOfAccount(result.account))
			s.reopenFindings()
			s.refreshView(result.Session)
		}
	})
}
