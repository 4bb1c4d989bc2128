package session

import (
	"io"
	"time"

	"agentd/agent/session/internal/store"
)

// A Journal keeps a session's content for undo in the store.
type Journal struct {
	db      *store.Store
	session string
	batch   string // names the folder of what one undo rescues
}

// Journal returns that of a session.
func (s *Store) Journal(id string) Journal {
	return Journal{db: s.db, session: id, batch: time.Now().Format("2006-01-02T150405.000")}
}

// Put keeps content of about some size for as long as the session is kept, and returns its id.
func (j Journal) Put(content io.Reader, size int64) (string, error) {
	return j.db.Put(j.session, content, size)
}

// WriteTo writes what Put has kept.
func (j Journal) WriteTo(w io.Writer, id string) error { return j.db.WriteTo(w, id) }

// Rescue keeps a file that undo is about to remove or replace, and returns the folder.
func (j Journal) Rescue(name string, content io.Reader) (string, error) {
	return j.db.Rescue(j.batch, name, content)
}
