// Package session owns what is stored of a conversation: its log, the [State] that the log
// amounts to, its inbox, and the SQLite store with its migrations. Nothing else can write
// the log.
//
// One process at a time holds a session, through [Store.Claim]. Any process can read it,
// and can send it mail.
package session

import (
	"sync"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
)

// A Session is one that this process holds. It belongs to the goroutine of its run, but
// for the methods that say otherwise.
type Session struct {
	*State
	ID string

	db         *store.Store // nil for a helper's, which is not stored
	release    func()
	listener   func(event.Event)
	redact     func(string) string
	background *Background // may be nil

	// So many messages have been checked for images that this model cannot see.
	checkedMessages int
	checkedFor      string

	// queueMu is held from reading the inbox until its listener has been told what is
	// there. Otherwise a message that has just been read could be shown as waiting.
	queueMu sync.Mutex
	queued  []string
	steered chan struct{}
}

// ErrClaimed is in the chain of the error for a session that someone else holds.
var ErrClaimed = store.ErrClaimed

// Claim makes the caller the only one to write a session, until it calls [Session.Close].
// The session need not exist yet. past, unless it is nil, hears all that has happened so far.
func (s *Store) Claim(id string, past func(event.Event)) (*Session, error) {
	release, err := s.db.Claim(id)
	if err != nil {
		return nil, err
	}
	// A run that died has left its inbox open, and a message sent now would wait there for a run
	// that may never start. If the store cannot be written, the caller finds out at its first record.
	_, _ = s.db.CloseInbox(id, true)
	log, err := s.Log(id)
	if err != nil {
		release()
		return nil, err
	}
	claimed := &Session{State: newState(), ID: id, db: s.db, release: release, listener: ignore, steered: make(chan struct{}, 1)}
	if past == nil {
		past = ignore
	}
	claimed.replay(log, past)
	claimed.markChecked()
	claimed.loadImages() // a run that opens the session says which are lost
	return claimed, nil
}

func ignore(event.Event) {}

// Connect gives the session's events from here on to a listener, which must not block, and
// must be safe for concurrent use. redact hides the secrets in what others write into it.
func (s *Session) Connect(listener func(event.Event), redact func(string) string) {
	s.listener = listener
	s.redact = redact
}

// Scratch returns a session for a helper of this one's. It is not stored, and takes no mail.
func (s *Session) Scratch(listener func(event.Event)) *Session {
	return &Session{State: newState(), ID: s.ID, release: func() {}, listener: listener, redact: s.redact}
}

// Close lets others claim the session.
func (s *Session) Close() { s.release() }

// Create stores a new session. It is not listed before its first record.
func (s *Session) Create(project, title string) error {
	return asStoreError(s.db.Create(s.ID, project, title))
}

// Append writes records, all or none. Only then does it change the state and tell the listener.
func (s *Session) Append(records ...Record) error {
	if err := s.Write(records...); err != nil {
		return err
	}
	s.absorb(records)
	return nil
}

func (s *Session) absorb(records []Record) {
	for _, record := range records {
		s.advance(record, s.listener)
	}
	if s.background != nil {
		s.background.meet(s.State)
	}
}

// Write only writes records: the state stays as it is, and the listener is not told.
// It is for what only a later run needs, and is safe for concurrent use.
func (s *Session) Write(records ...Record) error {
	if s.db == nil || len(records) == 0 {
		return nil
	}
	if err := keepImages(s.db, s.ID, records...); err != nil {
		return err
	}
	return asStoreError(s.db.Append(s.ID, encode(records...)...))
}

// Emit tells the listener of something that is not stored. It is safe for concurrent use.
func (s *Session) Emit(e event.Event) { s.listener(e) }

// Log returns all records of the session.
func (s *Session) Log() (Log, error) { return (&Store{db: s.db}).Log(s.ID) }

// Redact returns a text without the secrets that the session's run knows of.
func (s *Session) Redact(text string) string { return s.redact(text) }
