package agent

import (
	"errors"
	"fmt"

	"agentd/agent/session/store"
)

// ErrInUse is in the chain of the error for a session that [Agent.Delete] has left alone.
var ErrInUse = errors.New("it is in use")

// Delete removes sessions for good, with the content that only their undo needs, and returns
// those that it removed. It leaves one that is running, or has run since it was listed.
func (a *Agent) Delete(sessions ...Session) (deleted []Session, err error) {
	s, err := a.openStore()
	if err != nil {
		return nil, err
	}
	var kept []error
	for _, session := range sessions {
		switch err := deleteSession(s, session); {
		case errors.Is(err, ErrInUse):
			kept = append(kept, fmt.Errorf("session %s is kept, since %w. `agentd stop --session %[1]s` stops its run", session.ID, err))
		case err != nil:
			return deleted, storeError{err}
		default:
			deleted = append(deleted, session)
		}
	}
	if err := s.Sweep(); err != nil {
		return deleted, storeError{err}
	}
	return deleted, errors.Join(kept...)
}

func deleteSession(s *store.Store, session Session) error {
	if s.Running(session.ID) {
		return ErrInUse
	}
	release, err := s.Claim(session.ID)
	if err != nil {
		return err
	}
	defer release()
	now, err := s.Sessions("", session.ID, 1)
	switch {
	case err != nil || len(now) == 0:
		return err
	case now[0].Last.Time != session.Updated.UnixMilli():
		return ErrInUse
	}
	return s.Delete(session.ID)
}
