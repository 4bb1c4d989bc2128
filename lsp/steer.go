package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"agentd/agent"
	"agentd/agent/session"
)

func (s *server) steer(ctx context.Context, arg argument) (any, error) {
	req, err := s.message(ctx, arg)
	if err != nil {
		return nil, err
	}
	return s.tell(arg.Session, req)
}

// send is for an input box: it steers a session that is running, follows up in one
// that is not, and without a session starts one.
func (s *server) send(ctx context.Context, arg argument) (any, error) {
	req, err := s.message(ctx, arg)
	if err != nil {
		return nil, err
	}
	if arg.Session != "" {
		if told, err := s.tell(arg.Session, req); !errors.Is(err, session.ErrNotRunning) {
			return told, err
		}
	}
	return s.launch(arg, req)
}

// message takes what the user has to say, with the code that goes with it.
func (s *server) message(ctx context.Context, arg argument) (agent.Request, error) {
	if strings.TrimSpace(arg.Prompt) == "" {
		return agent.Request{}, errors.New("the prompt is empty. Say what the agent should know or do")
	}
	defer jsonrpc2.Async(ctx) // once the selection has been taken
	return agent.Request{Prompt: arg.Prompt, Focus: s.focus(arg), Context: s.context(arg)}, nil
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
