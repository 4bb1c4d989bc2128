package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"agentd/agent"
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
		if told, err := s.tell(arg.Session, req); !errors.Is(err, agent.ErrNotRunning) {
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
	return agent.Request{Prompt: arg.Prompt, Focus: s.focus(arg), Extras: &agent.Extras{Context: s.context(arg)}}, nil
}

// tell puts a message in the inbox of a run in any process.
func (s *server) tell(session string, req agent.Request) (any, error) {
	if session == "last" {
		session = ""
	}
	if req.Focus != nil {
		req.Extras.Context = append([]agent.Focus{*req.Focus}, req.Extras.Context...)
	}
	if r := s.live(session); r != nil {
		return inSession(r.Session()), r.Steer(req.Prompt, req.Extras.Context...)
	}
	// Only that run's own rules can say whether the model may see the code.
	for _, f := range req.Extras.Context {
		req.Prompt += fmt.Sprintf("\nSee %s:%d-%d.", f.Path, f.First, f.Last)
	}
	told, err := s.agent.Steer(session, req.Prompt)
	return inSession(told.ID), err
}
