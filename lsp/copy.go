package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
)

// This file has the commands that settle what becomes of an isolated session's work.

var errNoCopy = errors.New("no session of this workspace has a copy. Start a task with --isolated to get one")

// copyMeant returns the session whose copy a command is about: its own, the one that a plugin shows, the one
// that the user last dealt with, or else the newest. One that is running comes last, since nothing can be done with its copy yet.
func (s *server) copyMeant(arg argument) (session.Info, error) {
	if arg.Session != "" && arg.Session != agent.Last {
		return s.agent.OwnSession(arg.Session)
	}
	all, err := s.agent.Sessions(false)
	if err != nil {
		return session.Info{}, err
	}
	shown := s.shownSession()
	all = slices.DeleteFunc(all, func(info session.Info) bool { return info.Copy == "" })
	if i := slices.IndexFunc(all, func(info session.Info) bool { return info.ID == shown }); i >= 0 {
		return all[i], nil
	}
	if len(all) == 0 {
		return session.Info{}, errNoCopy
	}
	// One that was applied or discarded counts, or a command that is repeated would reach another run's work.
	idle := slices.DeleteFunc(slices.Clone(all), session.Info.IsRunning)
	if len(idle) == 0 {
		return all[0], nil
	}
	last := s.sessionOf(argument{})
	if i := slices.IndexFunc(idle, func(info session.Info) bool { return info.ID == last }); i >= 0 {
		return idle[i], nil
	}
	return idle[0], nil
}

// applied is the result of agentd.apply.
type applied struct {
	Session   string   `json:"session"`
	Text      string   `json:"text"`
	Conflicts []string `json:"conflicts"`
}

// apply answers a plugin once the work is done. Any other editor may apply no edit while it waits for a command.
func (s *server) apply(ctx context.Context, arg argument) (any, error) {
	if err := arg.takeApplyFlags(); err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)
	info, err := s.copyMeant(arg)
	if err != nil {
		return nil, err
	}
	how := agent.Applying{Branch: arg.Branch, Markers: arg.Markers}
	if s.can.plugin() {
		return s.applyCopy(info.ID, how)
	}
	s.spawn(func() { s.applyAndTell(info.ID, how) })
	return nil, nil
}

func (s *server) applyCopy(id string, how agent.Applying) (applied, error) {
	s.undoMu.Lock()
	defer s.undoMu.Unlock()
	result := applied{Session: id, Conflicts: []string{}}
	outcome, err := s.agent.Apply(s.ctx, id, how)
	defer s.refreshRuns()
	defer s.refreshView(id) // also after a failure, which may have applied a part
	if errors.Is(err, agent.ErrNothingToApply) {
		result.Text = text.Capitalize(err.Error()) + "."
		return result, nil
	}
	if err != nil {
		return result, err
	}
	result.Text = outcome.Account().String()
	result.Conflicts = append(result.Conflicts, outcome.Conflicts()...)
	s.meanNext(id)
	return result, nil
}

// applyAndTell is for an editor without a plugin.
func (s *server) applyAndTell(id string, how agent.Applying) {
	result, err := s.applyCopy(id, how)
	switch {
	case err != nil:
		s.showError(err)
	case len(result.Conflicts) == 0:
		s.show(protocol.MessageTypeInfo, result.Text)
	case how.Markers:
		s.show(protocol.MessageTypeWarning, result.Text)
	default:
		s.offerToResolve(id, result.Conflicts)
	}
}

func (s *server) resolve(ctx context.Context, arg argument) (any, error) {
	jsonrpc2.Async(ctx)
	info, err := s.copyMeant(arg)
	if err != nil {
		return nil, err
	}
	return s.resolveConflict(info.ID)
}

func (s *server) resolveConflict(id string) (*runResult, error) {
	return s.launch(argument{Session: id}, agent.Request{Resolve: true})
}

// discarded is the result of agentd.discard.
type discarded struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

// discard leaves it to a plugin to ask first.
func (s *server) discard(ctx context.Context, arg argument) (any, error) {
	jsonrpc2.Async(ctx)
	info, err := s.copyMeant(arg)
	if err != nil {
		return nil, err
	}
	losesWork := event.HoldsWork(info.Copy)
	if s.can.plugin() || arg.Confirmed || !losesWork || info.IsRunning() {
		return s.discardCopy(info.ID)
	}
	s.spawn(func() { s.confirmDiscard(info) })
	return nil, nil
}

func (s *server) discardCopy(id string) (discarded, error) {
	s.undoMu.Lock()
	defer s.undoMu.Unlock()
	outcome, err := s.agent.Discard(id)
	if err != nil {
		return discarded{}, err
	}
	s.meanNext(id)
	s.refreshView(id)
	s.refreshRuns()
	if !s.can.plugin() {
		s.show(protocol.MessageTypeInfo, outcome.String())
	}
	return discarded{Session: id, Text: outcome.String()}, nil
}

// quoted returns a session's title as it stands in a sentence.
func quoted(title string, most int) string {
	return "“" + text.Brief(cmp.Or(title, "untitled"), most) + "”"
}
