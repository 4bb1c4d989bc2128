package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// openingLock is held while the store is opened. Every other lock is named after a session.
const openingLock = "store"

// ErrClaimed means that someone else holds a session.
var ErrClaimed = errors.New("is running already")

// Claim makes the caller the only one to run a session, until release is called
// or the process dies.
func (s *Store) Claim(session string) (release func(), err error) {
	// The short wait is for Running, which holds the lock for a moment. It is counted in tries, since
	// on a busy machine a deadline can pass before the first.
	const mostTries = 10
	for refused := 0; ; {
		lock := flock.New(s.lockPath(session))
		locked, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if !locked {
			refused++
			if refused == mostTries {
				return nil, fmt.Errorf("session %s %w. Wait for it to end, or stop it", session, ErrClaimed)
			}
			time.Sleep(10 * time.Millisecond)
			continue
		}
		// The last holder may have removed the file that we have just locked.
		held, _ := lock.Stat()
		if named, err := os.Stat(lock.Path()); err == nil && os.SameFile(held, named) {
			return func() {
				_ = os.Remove(lock.Path())
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
}

// Running reports whether some process has claimed the session.
func (s *Store) Running(session string) bool { return isLocked(s.lockPath(session)) }

func isLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (s *Store) lockPath(session string) string { return filepath.Join(s.dir, "locks", session) }

// Claimed returns the ids of the sessions that some process has claimed.
func (s *Store) Claimed() (sessions []string) {
	locks, _ := os.ReadDir(filepath.Dir(s.lockPath("any")))
	for _, lock := range locks {
		if lock.Name() != openingLock && s.Running(lock.Name()) {
			sessions = append(sessions, lock.Name())
		}
	}
	return sessions
}
