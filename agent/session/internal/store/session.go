package store

import (
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"time"
)

// A Session is one stored conversation.
type Session struct {
	ID, Workspace, Title string
	Created              int64  // in Unix milliseconds
	Last                 Record // other than those of going back and late mail, which may come after a run's end
}

// A Record is one entry of a session's log.
type Record struct {
	ID   int64 // it grows with each record of any session
	Time int64 // in Unix milliseconds
	Kind string
	Data []byte
}

// NewID returns an id for a session.
func NewID() string {
	id := make([]byte, 6)
	_, _ = rand.Read(id)
	return hex.EncodeToString(id)
}

// Create adds a session. It is not listed before its first record.
func (s *Store) Create(id, workspace, title string) error {
	_, err := s.db.Exec(`INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?)`, id, workspace, title, time.Now().UnixMilli())
	return s.writeError(err)
}

// CreateFrom adds a session with its first records, all or none. It is in the workspace of another,
// and keeps all the content that the other does.
func (s *Store) CreateFrom(other, id, title string, records []Record) error {
	now := time.Now().UnixMilli()
	return s.writeError(s.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO sessions SELECT ?, workspace, ?, ? FROM sessions WHERE id = ?`, id, title, now, other); err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT INTO holds SELECT blob, ? FROM holds WHERE session = ?`, id, other); err != nil {
			return err
		}
		for _, r := range records {
			if _, err := tx.Stmt(s.append).Exec(id, now, r.Kind, string(r.Data)); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Append adds records to a session's log, all or none. One that has an id is mail, and
// leaves the inbox in the same moment.
func (s *Store) Append(session string, records ...Record) error {
	now := time.Now().UnixMilli()
	if len(records) == 1 && records[0].ID == 0 {
		_, err := s.append.Exec(session, now, records[0].Kind, string(records[0].Data))
		return s.writeError(err)
	}
	return s.writeError(s.transact(func(tx *sql.Tx) error {
		for _, r := range records {
			_, err := tx.Stmt(s.append).Exec(session, now, r.Kind, string(r.Data))
			if err == nil && r.ID != 0 {
				_, err = tx.Exec(`DELETE FROM inbox WHERE id = ?`, r.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

// Records returns a session's log, from after the record with an id on.
func (s *Store) Records(session string, after int64) ([]Record, error) {
	return collect(s, recordFields, `SELECT id, time, kind, data FROM log WHERE session = ? AND id > ? ORDER BY id`, session, after)
}

// ofChanges is the condition of the index log_of_changes. A query must have it as it stands to use that.
const ofChanges = `kind IN ('change', 'undo', 'rewind', 'redo', 'fork', 'apply', 'discard')`

// Changes returns the part of a session's log that undo needs.
func (s *Store) Changes(session string) ([]Record, error) {
	return collect(s, recordFields, `SELECT id, time, kind, data FROM log WHERE session = ? AND `+ofChanges+` ORDER BY id`, session)
}

// Setbacks is like Changes, without the changes themselves.
func (s *Store) Setbacks(session string) ([]Record, error) {
	return collect(s, recordFields, `SELECT id, time, kind, data FROM log WHERE session = ? AND `+ofChanges+` AND kind != 'change' ORDER BY id`, session)
}

func recordFields(r *Record) []any { return []any{&r.ID, &r.Time, &r.Kind, &r.Data} }

// Sessions returns sessions, the last to be written first. Where they are not
// empty, workspace and the start of the id narrow the list. A negative limit is none.
func (s *Store) Sessions(workspace, idPrefix string, limit int) ([]Session, error) {
	return collect(s, func(s *Session) []any {
		return []any{&s.ID, &s.Workspace, &s.Title, &s.Created, &s.Last.ID, &s.Last.Time, &s.Last.Kind, &s.Last.Data}
	}, `SELECT s.id, s.workspace, s.title, s.created, r.id, r.time, r.kind, r.data
		FROM sessions s JOIN log r ON r.id = (SELECT max(id) FROM log WHERE session = s.id AND kind NOT IN
			('undo', 'rewind', 'redo', 'apply', 'discard', 'reversal', 'change', 'intent', 'sightings', 'plan', 'steer', 'note', 'notice', 'warning'))
		WHERE ?1 IN ('', s.workspace) AND s.id >= ?2 AND s.id < ?2 || '~'
		ORDER BY r.id DESC LIMIT ?3`, workspace, idPrefix, limit)
}
