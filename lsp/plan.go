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
	picked, err := s.client.ShowMessageRequest(s.present, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: "agentd: " + hint,
		Actions: []protocol.MessageActionItem{{Title: start}, {Title: alone}, {Title: "Not Now"}},
	})
	switch {
	case s.present.Err() != nil:
	case err != nil:
		s.show(protocol.MessageTypeInfo, hint)
	case picked != nil && (picked.Title == start || picked.Title == alone):
		s.acceptOffer(offered, picked.Title == alone)
	}
}

// hasProposal reports whether a session's plan waits, so that words are to revise it and not to start work on it.
func (s *server) hasProposal(id string) bool {
	view, err := slash.State{Session: id}.View(s.agent)
	return err == nil && view.Status().Proposed
}
