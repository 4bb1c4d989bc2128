package store

import (
	"io"
	"path/filepath"

	"agentd/workspace/changes"
)

// copies is where content for undo and images are kept. It is apart from the log, since it may hold secrets.
func (s *Store) copies() changes.Copies { return changes.Copies{Dir: filepath.Join(s.dir, "copies")} }

// Put keeps content of about some size for as long as a session is kept, and returns its id.
func (s *Store) Put(session string, content io.Reader, size int64) (id string, err error) {
	return s.copies().Put(content, size, func(id string) error {
		_, err := s.db.Exec(`INSERT OR IGNORE INTO holds VALUES (?, ?)`, id, session)
		return s.writeError(err)
	})
}

// WriteTo writes what Put has kept. The error is [fs.ErrNotExist] if there is nothing.
func (s *Store) WriteTo(w io.Writer, id string) error { return s.copies().WriteTo(w, id) }
