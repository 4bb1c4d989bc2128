package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/session"
)

var (
	errEmptyPrompt = errors.New("the prompt is empty. Say what the agent should know or do")
	errBusy        = errors.New("that command has to wait, since the agent is still at work. Stop it or let it end")
)

func (s *server) steer(ctx context.Context, arg argument) (any, error) {
	req, err := s.message(arg)
	if err != nil {
		return nil, err
	}
	done := s.awaitTurn(ctx)
	defer done()
	if r := s.live(""); r != nil && arg.Session == "" {
		return s.steerUnnamed(r, req)
	}
	return s.tell(arg.Session, req)
}

// steerUnnamed is for a message that names no session. All attempts at a task get it, and of several runs the user is told which has.
func (s *server) steerUnnamed(r *run, req agent.Request) (*runResult, error) {
	var told *runResult
	var failure error
	for _, one := range s.withRivals(r) {
		if err := one.Steer(req.Prompt, req.Foci()...); err != nil {
			failure = err // an attempt may have ended just now
		} else {
			told = inSession(one.Session())
		}
	}
	if told == nil {
		return nil, cmp.Or(failure, session.ErrNotRunning)
	}
	if name := s.nameOfRun(r); name != "" && r.attempt.contest == nil && !s.can.plugin() {
		s.show(protocol.MessageTypeInfo, "Your message went to "+name+".")
	}
	return told, nil
}

// send is for an input box: it steers a session that is running, follows up in one
// that is not, and without a session starts one.
func (s *server) send(ctx context.Context, arg argument) (any, error) {
	arg.takeIsolated()
	req, err := s.message(arg)
	if err != nil {
		return nil, err
	}
	if arg.Session == "" {
		jsonrpc2.Async(ctx)
		return s.launch(arg, req)
	}
	req.Plan = !s.can.plugin() && s.hasProposal(arg.Session) // a plugin's box has a switch for that
	return s.deliver(ctx, arg, req)
}

// request takes what the user has to say, with what is attached to it.
func (s *server) request(arg argument) (agent.Request, error) {
	req := agent.Request{Prompt: strings.TrimSpace(arg.Prompt)}
	err := s.attach(&req, arg)
	return req, err
}

// message is like request, and refuses one that says nothing.
func (s *server) message(arg argument) (agent.Request, error) {
	req, err := s.request(arg)
	if err == nil && !saysSomething(req) {
		err = errEmptyPrompt
	}
	return req, err
}

// saysSomething reports whether a request has words, or an image, which needs none.
func saysSomething(req agent.Request) bool {
	return req.Prompt != "" || slices.ContainsFunc(req.Foci(), func(f agent.Focus) bool { return f.Image != nil })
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
	done := s.awaitTurn(ctx)
	defer done()
	return s.deliverInTurn(arg, req)
}

func (s *server) deliverInTurn(arg argument, req agent.Request) (*runResult, error) {
	const (
		patience = 10 * time.Second // Helix gives up on a command after 20
		pause    = 10 * time.Millisecond
	)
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

func (s *server) joinOrLaunch(arg argument, req agent.Request) (*runResult, error) {
	// A run that was stopped would leave the message unread, and its last patches must not
	// follow the snapshot of the next.
	if r := s.relaying(arg.Session); r != nil && r.Ending() {
		return nil, fmt.Errorf("session %s %w, and is slow to end. Try again", arg.Session, session.ErrClaimed)
	}
	if req.Compact || req.Resolve || s.agent.IsCommand(req) {
		if working, err := s.agent.IsWorking(arg.Session); working || err != nil {
			return nil, cmp.Or(err, errBusy) // as a message it would be only the command's name
		}
	} else if saysSomething(req) {
		if told, err := s.tell(arg.Session, req); !errors.Is(err, session.ErrNotRunning) {
			return told, err
		}
	} else if working, err := s.agent.IsWorking(arg.Session); working || err != nil {
		return inSession(arg.Session), err
	}
	return s.launch(arg, req)
}

// tell puts a message in the inbox of a run in any process.
func (s *server) tell(id string, req agent.Request) (*runResult, error) {
	if id == agent.Last {
		id = ""
	}
	if r := s.live(id); r != nil {
		return inSession(r.Session()), r.Steer(req.Prompt, req.Foci()...)
	}
	return s.tellElsewhere(id, req)
}

// tellElsewhere sends another process's run the paths of what is attached. Only that run's
// own rules can say whether the model may see it.
func (s *server) tellElsewhere(id string, req agent.Request) (*runResult, error) {
	for _, f := range req.Foci() {
		switch {
		case f.Image == nil:
			req.Prompt += fmt.Sprintf("\nSee %s:%d-%d.", f.Path, f.First, f.Last)
		case filepath.IsAbs(f.Path) && s.ws.FolderOf(f.Path) != "":
			req.Prompt += fmt.Sprintf("\nSee the image %s.", f.Path)
		default:
			return nil, s.refuseImage(id)
		}
	}
	told, err := s.agent.Steer(id, req.Prompt)
	return inSession(told.ID), err
}

// refuseImage returns why an image that no tool can read does not reach a session's run.
func (s *server) refuseImage(id string) error {
	working, err := s.agent.IsWorking(id)
	switch {
	case err != nil:
		return err
	case !working:
		return session.ErrNotRunning
	}
	return errors.New("another process runs this session, and can get only images that are in the workspace. Save the image there, or send it once the run has ended")
}
