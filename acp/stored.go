package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/agent/slash"
)

// This file has the requests that open a stored session.

var _ sdk.AgentUnstableForkSession = (*server)(nil)

// findStored prepares a stored session, which is not yet the open one under its id.
func (s *server) findStored(id sdk.SessionId, folders []string, servers []sdk.McpServer) (*openSession, session.Info, error) {
	n, err := s.newSession(id, folders, servers)
	if err != nil {
		return nil, session.Info{}, err
	}
	stored, err := n.agent.Session(string(id))
	switch {
	case errors.Is(err, session.ErrStore):
		err = refusal(failed, err)
	case err != nil || stored.ID != string(id):
		err = refusal(notFound, fmt.Errorf("there is no session %q. One is stored from its first prompt on", id))
	case !slices.Contains(n.ws.Folders(), stored.Workspace):
		err = refusal(invalid, fmt.Errorf("session %s belongs to %s. Open it there", id, stored.Workspace))
	default:
		err = refusal(failed, n.keepTightenedMode(stored))
	}
	if err != nil {
		n.close()
		return nil, stored, err
	}
	n.dir = stored.Workspace
	n.current = stored.ID
	return n, stored, nil
}

// reopen opens a stored session. If it was open already, its run has ended by the return.
func (s *server) reopen(ctx context.Context, id sdk.SessionId, folders []string, servers []sdk.McpServer) (*openSession, *present.Presenter, error) {
	n, stored, err := s.findStored(id, folders, servers)
	if err != nil {
		return nil, nil, err
	}
	s.put(id, n)
	view, err := n.agent.View(stored)
	if err != nil {
		return nil, nil, refusal(failed, err)
	}
	if view.Status().Proposed { // a message is to revise the plan, and not to start on it
		n.choose(func(c *choices) { c.kind = slash.Plan })
	}
	n.choose(func(c *choices) { c.hasCopy = view.Status().Copy != nil })
	n.listModels(ctx)
	n.offerCommandsAfter(ctx)
	return n, view, nil
}

func (s *server) LoadSession(ctx context.Context, req sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	n, view, err := s.reopen(ctx, req.SessionId, append([]string{req.Cwd}, req.AdditionalDirectories...), req.McpServers)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	n.promptMu.Lock()
	defer n.promptMu.Unlock()
	n.replay(view)
	n.showStanding(view)
	return sdk.LoadSessionResponse{Modes: n.modes(), ConfigOptions: n.options()}, nil
}

func (s *server) ResumeSession(ctx context.Context, req sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	n, view, err := s.reopen(ctx, req.SessionId, append([]string{req.Cwd}, req.AdditionalDirectories...), req.McpServers)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	n.promptMu.Lock()
	defer n.promptMu.Unlock()
	n.showStanding(view)
	return sdk.ResumeSessionResponse{Modes: n.modes(), ConfigOptions: n.options()}, nil
}

// UnstableForkSession opens a copy of a session's conversation. If that session is open, the copy starts with its choices.
func (s *server) UnstableForkSession(ctx context.Context, req sdk.UnstableForkSessionRequest) (sdk.UnstableForkSessionResponse, error) {
	folders := append([]string{req.Cwd}, req.AdditionalDirectories...)
	original, stored, err := s.findStored(req.SessionId, folders, nil)
	if err != nil {
		return sdk.UnstableForkSessionResponse{}, err
	}
	forked, err := original.agent.Fork(stored.ID, 0)
	original.close()
	if err != nil {
		return sdk.UnstableForkSessionResponse{}, refusal(failed, err)
	}
	n, _, err := s.reopen(ctx, sdk.SessionId(forked.Session), folders, req.McpServers)
	if err != nil {
		return sdk.UnstableForkSessionResponse{}, err
	}
	if open, err := s.session(req.SessionId); err == nil {
		inherited := open.chosen()
		n.choose(func(c *choices) { *c = inherited })
	}
	return sdk.UnstableForkSessionResponse{SessionId: n.id, Modes: n.modes(), ConfigOptions: n.options()}, nil
}
