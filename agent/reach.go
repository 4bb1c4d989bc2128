package agent

import (
	"errors"
	"fmt"
	"slices"

	"agentd/agent/event"
	"agentd/agent/session"
)

// Steer is like [Run.Steer], for the run of a session in any process. "" stands for the
// workspace's newest run that is going on.
func (a *Agent) Steer(id, words string) (session.Info, error) {
	info, store, err := a.running(id)
	if err != nil {
		return info, err
	}
	if words, err = checkSteering(words); err != nil {
		return info, err
	}
	return info, store.Deliver(info.ID, session.Steering{Steering: event.Steering{Text: a.Redact(info.Workspace, words)}})
}

// Stop asks the run of a session in any process to stop, and returns at once.
func (a *Agent) Stop(id string) (session.Info, error) {
	info, store, err := a.running(id)
	if err != nil {
		return info, err
	}
	return info, store.Deliver(info.ID, session.StopRequest{})
}

// IsWorking reports whether a session has a run, in any process, that still takes mail. One
// that is just starting or ending holds the session, and takes none.
func (a *Agent) IsWorking(id string) (bool, error) {
	info, store, err := a.running(id)
	if errors.Is(err, session.ErrNotRunning) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	taking, err := store.TakingMail()
	return slices.Contains(taking, info.ID), err
}

func (a *Agent) running(id string) (session.Info, *session.Store, error) {
	a.settlingMu.Lock() // a session that is being settled is held, but has no run
	defer a.settlingMu.Unlock()
	store, err := a.openStore()
	if err != nil {
		return session.Info{}, nil, err
	}
	if id != "" && id != Last {
		info, err := a.Session(id)
		if err == nil && !info.IsRunning() {
			err = fmt.Errorf("%w in session %s", session.ErrNotRunning, info.ID)
		}
		return info, store, err
	}
	candidates, err := store.TakingMail()
	if err != nil {
		return session.Info{}, nil, err
	}
	for _, candidate := range candidates {
		info, err := a.OwnSession(candidate)
		if errors.Is(err, session.ErrStore) {
			return info, nil, err
		}
		if err == nil && info.IsRunning() {
			return info, store, nil
		}
	}
	return session.Info{}, nil, fmt.Errorf("%w in this workspace", session.ErrNotRunning)
}
