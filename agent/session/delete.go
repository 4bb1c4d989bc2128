package session

import (
	"errors"
	"fmt"
)

// ErrInUse is in the chain of the error for a session that [Store.Delete] has left alone.
var ErrInUse = errors.New("it is in use")

// Delete removes sessions for good, with the content that only they need, and returns
// those that it removed. It leaves one that is running, or has run since it was listed.
func (s *Store) Delete(sessions ...Info) (deleted []Info, err error) {
	var kept []error
	for _, info := range sessions {
		switch err := s.delete(info); {
		case errors.Is(err, ErrInUse):
			kept = append(kept, fmt.Errorf("session %s is kept, since %w. `agentd stop --session %[1]s` stops its run", info.ID, err))
		case err != nil:
			return deleted, storeError{err}
		default:
			deleted = append(deleted, info)
		}
	}
	if err := s.db.Sweep(); err != nil {
		return deleted, storeError{err}
	}
	return deleted, errors.Join(kept...)
}

func (s *Store) delete(info Info) error {
	if s.IsRunning(info.ID) {
		return ErrInUse
	}
	release, err := s.db.Claim(info.ID)
	if err != nil {
		return err
	}
	defer release()
	now, err := s.db.Sessions("", info.ID, 1)
	if err != nil || len(now) == 0 {
		return err
	}
	if now[0].Last.Time != info.Updated.UnixMilli() {
		return ErrInUse
	}
	return s.db.Delete(info.ID)
}
