package agent

import (
	"agentd/agent/session"
	"agentd/workspace/changes"
)

// A shelf keeps an editor's review in the session store, which it opens when it first must.
type shelf struct{ agent *Agent }

func (s shelf) States(folder string) (map[string][]byte, error) {
	if !session.Exists(s.agent.env().StateDir()) {
		return nil, nil // to open an editor makes no store
	}
	store, err := s.agent.openStore()
	if err != nil {
		return nil, err
	}
	return store.ReviewStates(folder)
}

func (s shelf) State(path string) ([]byte, error) {
	store, err := s.agent.openStore()
	if err != nil {
		return nil, err
	}
	return store.ReviewState(path)
}

func (s shelf) SetState(path, id string, state []byte) error {
	store, err := s.agent.openStore()
	if err != nil {
		return err
	}
	return store.SetReviewState(path, id, state)
}

func (s shelf) RemoveState(path string) error {
	store, err := s.agent.openStore()
	if err != nil {
		return err
	}
	return store.RemoveReviewState(path)
}

func (s shelf) Store(id string) changes.Store {
	store, err := s.agent.openStore()
	if err != nil {
		return nil
	}
	return store.Journal(id)
}
