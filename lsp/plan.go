package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/slash"
)

func (s *server) plan(ctx context.Context, arg argument) (any, error) {
	if strings.TrimSpace(arg.Prompt) == "" {
		arg.Prompt = s.promptAt(arg)
	}
	arg.takeIsolated()
	if arg.Session == "" {
		return s.start(ctx, arg, agent.Request{Prompt: arg.Prompt, Plan: true})
	}
	req, err := s.request(arg)
	if err != nil {
		return nil, err
	}
	req.Plan = true
	return s.deliver(ctx, arg, req)
}

// offerToStart asks the user of an editor without a plugin what is to become of a plan.
func (s *server) offerToStart(id string) {
	const (
		start = "Start"
		alone = "Start Alone"
		hint  = "The plan is ready. The command agentd.resume starts it, or with a prompt revises it."
	)
	offered, err := s.agent.Session(id)
	if err != nil {
		return
	}
	if picked := s.offer(protocol.MessageTypeInfo, hint, hint, start, alone, "Not Now"); picked == start || picked == alone {
		s.acceptOffer(offered, picked == alone)
	}
}

// hasProposal reports whether a session's plan waits, so that words are to revise it and not to start work on it.
func (s *server) hasProposal(id string) bool {
	view, err := slash.State{Session: id}.View(s.agent)
	return err == nil && view.Status().Proposed
}
