package session

import (
	"io"
	"slices"
	"time"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
	"agentd/workspace/changes"
)

// covers reports whether an undo takes a change back.
func covers(u event.Undo, c Change) bool { return c.Turn == u.Turn && c.Step >= u.FromStep }

// standing returns where in the log the changes are that have not been undone.
func (l Log) standing() []int {
	var places []int
	for i, record := range l {
		switch r := record.(type) {
		case Change:
			places = append(places, i)
		case event.Undo:
			places = slices.DeleteFunc(places, func(i int) bool { return covers(r, l[i].(Change)) })
		}
	}
	return places
}

// Standing returns the changes that have not been undone, in order.
func (l Log) Standing() []Change {
	var all []Change
	for _, i := range l.standing() {
		all = append(all, l[i].(Change))
	}
	return all
}

// DeltasOf returns what an undo is about to take back.
func (l Log) DeltasOf(u event.Undo) []changes.Delta {
	var all []changes.Delta
	for _, change := range l.Standing() {
		if covers(u, change) {
			all = append(all, change.Deltas...)
		}
	}
	// A later turn may have pushed these commits, and undoing that did not bring them back.
	for _, record := range l {
		if change, ok := record.(Change); ok && change.Turn > u.Turn {
			all = append(all, changes.Pushes(change.Deltas, all)...)
		}
	}
	return all
}

// NewestChanged returns that one of some sessions, listed newest first, which has the
// newest change that has not been undone. It reports false if none has any.
func (s *Store) NewestChanged(candidates []Info) (best Info, found bool, err error) {
	var newest store.Record
	for _, candidate := range candidates {
		if candidate.Updated.UnixMilli() < newest.Time {
			break // the rest are older still
		}
		stored, log, err := s.changesOf(candidate.ID)
		if err != nil {
			return Info{}, false, err
		}
		places := log.standing()
		if len(places) == 0 {
			continue
		}
		if last := stored[places[len(places)-1]]; last.ID > newest.ID {
			best = candidate
			newest = last
		}
	}
	return best, best.ID != "", nil
}

func (s *Store) changesOf(id string) ([]store.Record, Log, error) {
	stored, err := s.db.Changes(id)
	if err != nil {
		return nil, nil, storeError{err}
	}
	log, err := decode(id, stored)
	return stored, log, err
}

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
