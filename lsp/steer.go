package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentd/agent"
	"agentd/agent/session"
)

var errEmptyPrompt = errors.New("the prompt is empty. Say what the agent should know or do")

func (s *server) steer(ctx context.Context, arg argument) (any, error) {
	if strings.TrimSpace(arg.Prompt) == "" {
		return nil, errEmptyPrompt
	}
	req := s.request(arg)
	done := s.awaitTurn(ctx)
	defer done()
	return s.tell(arg.Session, req)
}

// send is for an input box: it steers a session that is running, follows up in one
// that is not, and without a session starts one.
func (s *server) send(ctx context.Context, arg argument) (any, error) {
	if strings.TrimSpace(arg.Prompt) == "" {
		return nil, errEmptyPrompt
	}
	if arg.Session == "" {
		return s.start(ctx, arg, agent.Request{Prompt: arg.Prompt})
	}
	return s.deliver(ctx, arg, s.request(arg))
}

// request takes what the user has to say, with the code that goes with it. It comes before
// [jsonrpc2.Async], after which the documents may change.
func (s *server) request(arg argument) agent.Request {
	return agent.Request{Prompt: strings.TrimSpace(arg.Prompt), Focus: s.focus(arg), Context: s.context(arg)}
}

// awaitTurn lets the editor's other messages pass, and waits until those for a session that came
// earlier have been dealt with. So the model reads them in the order in which they were sent.
func (s *server) awaitTurn(ctx context.Context) (done func()) {
	mine := make(chan struct{})
	s.stateMu.Lock()
	earlier := s.lastInLine
	s.lastInLine = mine
	s.stateMu.Unlock()

	jsonrpc2.Async(ctx)
	if earlier != nil {
		<-earlier
	}
	return func() { close(mine) }
}

// deliver gives a request to the run of a session, which it starts if there is none. A run
// that is just starting or ending, in any process, neither takes mail nor lets another
// start. That passes in a moment, so it tries again.
func (s *server) deliver(ctx context.Context, arg argument, req agent.Request) (any, error) {
	const (
		patience = 10 * time.Second // Helix gives up on a command after 20
		pause    = 10 * time.Millisecond
	)
	done := s.awaitTurn(ctx)
	defer done()
	info, err := s.agent.Session(arg.Session)
	if err != nil {
		return nil, err
	}
	arg.Session = info.ID
	deadline := time.Now().Add(patience)
	for {
		result, err := s.joinOrLaunch(arg, req)
		if !errors.Is(err, session.ErrClaimed) || time.Now().After(deadline) {
			return result, err
		}
		select {
		case <-time.After(pause):
		case <-s.present.Done():
			return nil, err
		}
	}
}

func (s *server) joinOrLaunch(arg argument, req agent.Request) (any, error) {
	// A run that was stopped would leave the message unread, and its last patches must not
	// follow the snapshot of the next.
	if r := s.relaying(arg.Session); r != nil && r.Ending() {
		return nil, fmt.Errorf("session %s %w, and is slow to end. Try again", arg.Session, session.ErrClaimed)
	}
	if req.Prompt != "" {
		if told, err := s.tell(arg.Session, req); !errors.Is(err, session.ErrNotRunning) {
			return told, err
		}
	} else if working, err := s.agent.IsWorking(arg.Session); working || err != nil {
		return inSession(arg.Session), err
	}
	return s.launch(arg, req)
}

// tell puts a message in the inbox of a run in any process.
func (s *server) tell(id string, req agent.Request) (any, error) {
	if id == agent.Last {
		id = ""
	}
	if r := s.live(id); r != nil {
		return inSession(r.Session()), r.Steer(req.Prompt, req.Foci()...)
	}
	// Only that run's own rules can say whether the model may see the code.
	for _, f := range req.Foci() {
		req.Prompt += fmt.Sprintf("\nSee %s:%d-%d.", f.Path, f.First, f.Last)
	}
	told, err := s.agent.Steer(id, req.Prompt)
	return inSession(told.ID), err
}
