package lsp

import (
	"context"
	"path/filepath"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"agentd/agent/slash"
)

// A slashResult is what a plugin is to show after a command from its input box.
type slashResult struct {
	Session  string         `json:"session"`
	Kind     slash.Kind     `json:"kind"`
	Switched slash.Switches `json:"switched"`
	Started  bool           `json:"started,omitempty"`
	Text     string         `json:"text,omitempty"`
	Diff     string         `json:"diff,omitempty"`
	Pick     *slash.Pick    `json:"pick,omitempty"`
	Input    string         `json:"input,omitempty"`
	Exit     bool           `json:"exit,omitempty"`
}

func (s *server) slash(ctx context.Context, arg argument) (any, error) {
	attached, err := s.message(arg)
	if err != nil {
		return nil, err
	}
	done := sync.OnceFunc(s.awaitTurn(ctx))
	defer done()
	before := s.switches()
	s.undoMu.Lock()
	outcome, err := slash.Interpret(s.present, s.agent, slash.State{Session: arg.Session, Switches: before, Kind: arg.Kind}, arg.Prompt)
	s.undoMu.Unlock()
	if err != nil {
		return nil, err
	}
	after := outcome.State
	if after.Switches != before {
		if err := s.setSwitches(after.Switches, after.Approval != before.Approval); err != nil {
			return nil, err
		}
	}
	result := slashResult{
		Session: after.Session, Kind: after.Kind, Switched: after.Switches,
		Text: outcome.Text, Diff: outcome.Diff, Pick: outcome.Pick, Input: outcome.Input, Exit: outcome.Exit,
	}
	if outcome.Reload && after.Session == arg.Session {
		s.reopenFindings()
	}
	if outcome.Reload {
		s.runsChanged()
	}
	if outcome.Reload && after.Session == "" {
		s.turnAway()
	}
	if outcome.Reload && after.Session != "" {
		if err := s.showSession(after.Session); err != nil {
			return nil, err
		}
	}
	if outcome.Request == nil {
		return result, nil
	}
	req := *outcome.Request
	req.Focus = attached.Focus
	req.Context = attached.Context
	var started *runResult
	arg.Session = req.Session // a command may start another conversation
	arg.Isolated = &req.Isolated
	if arg.Session == "" {
		done() // so that no message to another run waits for a copy
		started, err = s.launch(arg, req)
	} else {
		started, err = s.deliverInTurn(arg, req)
	}
	if err != nil {
		return nil, err
	}
	result.Session = started.Session
	result.Started = true
	return result, nil
}

// files returns those whose names are like what the user has typed after an @.
func (s *server) files(ctx context.Context, arg argument) (any, error) {
	const most = 50
	type file struct {
		Name string  `json:"name"`
		URI  uri.URI `json:"uri"`
	}
	jsonrpc2.Async(ctx)
	found := []file{}
	folders := s.ws.Folders()
	if len(folders) == 0 {
		return found, nil
	}
	for _, name := range s.agent.FindFiles(ctx, arg.Prompt, most) {
		path := name
		if !filepath.IsAbs(name) { // as it is in any other folder
			path = filepath.Join(folders[0], name)
		}
		u, _ := editor{s}.documentAt(path)
		found = append(found, file{name, u})
	}
	return found, nil
}
