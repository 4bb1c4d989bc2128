package agent

import (
	"errors"
	"fmt"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// An idleSession is one that is held between two runs, so that it and its files can be changed.
type idleSession struct {
	*session.Session
	agent  *Agent
	info   session.Info
	store  *session.Store
	review *changes.Review
	opened []*workspace.Checkout
}

// betweenRuns holds a session that has no run, and lets a function change it. verb names that in an error.
func (a *Agent) betweenRuns(info session.Info, verb string, change func(*idleSession) error) error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	claimed, err := store.Claim(info.ID, nil)
	if errors.Is(err, session.ErrClaimed) {
		return fmt.Errorf("%q is still running, in session %s. Stop it or let it end, and then %s", text.Brief(info.Title, 60), info.ID, verb)
	}
	if err != nil {
		return err
	}
	defer claimed.Close()
	claimed.Connect(func(event.Event) {}, func(words string) string { return a.Redact(info.Workspace, words) })
	s := &idleSession{Session: claimed, agent: a, info: info, store: store, review: a.options.Review}
	if s.review == nil { // an editor may have the files under review, and its hunks must follow
		s.review = a.options.Workspace.NewReview(func(string) {})
		s.review.Use(shelf{a})
		defer s.review.Close()
	}
	defer func() {
		for _, checkout := range s.opened {
			checkout.Close()
		}
	}()
	return change(s)
}

// working returns the files that the session works on, as its model has seen them. Those of an isolated one are its copy's.
func (s *idleSession) working() (*workspace.Checkout, error) {
	checkout, err := s.agent.openWorking(s.info, s.Isolated, s.store, s.Seen, s.review)
	if err != nil {
		return nil, err
	}
	s.opened = append(s.opened, checkout)
	for _, amendment := range s.Reverted { // they came first
		checkout.Files.Adopt(amendment)
	}
	return checkout, nil
}

// own returns the workspace's own files, for an isolated session's apply.
func (s *idleSession) own() (*workspace.Checkout, error) {
	checkout, err := s.agent.openWorking(s.info, false, s.store, nil, s.review)
	if err == nil {
		s.opened = append(s.opened, checkout)
	}
	return checkout, err
}

// title returns the start of the session's first prompt.
func (s *idleSession) title() string { return text.Brief(s.info.Title, 60) }
