package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

var errLocked = errors.New("another process holds the daemon's lock")

// A lock makes its holder the only daemon of a state folder. The system releases it when
// the holder dies.
//
// It has two parts. The lock on a file works everywhere, and daemons of every version
// respect it. But whoever removes that file lets the next daemon lock a new one, so the
// state folder itself is locked too. Windows and NFS cannot lock a folder, and get by with
// the file; on Windows an open file cannot be removed.
type lock struct {
	stateFolder *flock.Flock
	file        *flock.Flock
}

// takeLock locks the daemon's folder, or returns errLocked.
func takeLock(dir string) (*lock, error) {
	stateFolder := flock.New(filepath.Dir(dir), flock.SetFlag(os.O_RDONLY))
	if locked, err := stateFolder.TryLock(); err == nil && !locked {
		return nil, errLocked
	}
	file, err := lockFile(dir)
	if err != nil {
		_ = stateFolder.Close()
		return nil, err
	}
	return &lock{stateFolder: stateFolder, file: file}, nil
}

func lockFile(dir string) (*flock.Flock, error) {
	file := flock.New(filepath.Join(dir, lockName))
	locked, err := file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the daemon's folder: %w", err)
	}
	if !locked {
		return nil, errLocked
	}
	return file, nil
}

// isLocked reports whether a daemon lives, whether or not it can be reached.
func isLocked(dir string) (bool, error) {
	l, err := takeLock(dir)
	if errors.Is(err, errLocked) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	l.release()
	return false, nil
}

// renew locks a new file if the locked one has been removed.
func (l *lock) renew(dir string) error {
	if held, err := l.file.Stat(); err == nil && isAt(held, l.file.Path()) {
		return nil
	}
	file, err := lockFile(dir)
	if err != nil {
		return err
	}
	_ = l.file.Close()
	l.file = file
	return nil
}

func (l *lock) release() {
	_ = l.file.Close()
	_ = l.stateFolder.Close()
}

// isAt reports whether path still leads to a file, and not to another of that name.
func isAt(file os.FileInfo, path string) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(file, now)
}
