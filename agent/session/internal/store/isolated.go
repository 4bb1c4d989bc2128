package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// removedSuffix ends the name of a copy that is being removed.
const removedSuffix = ".removed"

// CopyFolder returns where an isolated session has its copy of the workspace. It need not exist.
func CopyFolder(stateDir, session string) string {
	return filepath.Join(stateDir, "isolated", session)
}

// HasCopy reports whether a session has one.
func (s *Store) HasCopy(session string) bool { return paths.Exists(CopyFolder(s.dir, session)) }

// WasDiscarded reports whether a session has ever had its copy discarded.
func (s *Store) WasDiscarded(session string) bool {
	var found bool
	_ = s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM log WHERE session = ? AND `+ofChanges+` AND kind = 'discard')`, session).Scan(&found)
	return found
}

// Isolated returns the ids of the sessions that have a copy.
func (s *Store) Isolated() (sessions []string) {
	entries, _ := os.ReadDir(CopyFolder(s.dir, ""))
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), removedSuffix) {
			sessions = append(sessions, entry.Name())
		}
	}
	return sessions
}

// RemoveCopy removes that of a session. It is renamed first, since half of a copy would look like work that deletes files.
func (s *Store) RemoveCopy(session string) error {
	folder := CopyFolder(s.dir, session)
	if err := os.Rename(folder, folder+"."+NewID()+removedSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.FinishRemovals()
	return nil
}

// FinishRemovals removes the copies that have been renamed for it, also by a process that has died since.
func (s *Store) FinishRemovals() {
	entries, _ := os.ReadDir(CopyFolder(s.dir, ""))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), removedSuffix) {
			_ = files.RemoveAll(CopyFolder(s.dir, entry.Name())) // another process may be at it too
		}
	}
}
