package store

import (
	"bytes"
	"database/sql"
	"errors"
)

// toFormat6 rewrites every record, as [upgrade] says, and moves the content for undo that
// is still in the database to the folder of copies.
//
// The log gets a table of another name. An older agentd that still has the store open then
// fails at its next write, and cannot add records that would be misread.
func toFormat6(s *Store, tx *sql.Tx) error {
	sessions, err := collectIn(s, tx, func(row *Session) []any { return []any{&row.ID, &row.Workspace} }, `SELECT id, workspace FROM sessions`)
	if err != nil {
		return err
	}
	if len(sessions) > 0 && len(s.Claimed()) > 0 {
		return errors.New("it must be upgraded, and an older agentd is still running a session in it. Let that run end, or stop it where it runs")
	}
	if err := s.moveBlobs(tx); err != nil {
		return err
	}
	_, err = tx.Exec(`
		CREATE TABLE log (
			id      INTEGER PRIMARY KEY,
			session TEXT NOT NULL REFERENCES sessions,
			time    INTEGER NOT NULL,
			kind    TEXT NOT NULL,
			data    TEXT NOT NULL -- JSON
		);
		CREATE INDEX log_by_session ON log (session);
		CREATE INDEX log_of_changes ON log (session) WHERE kind IN ('change', 'undo');`)
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if err := s.upgradeSession(tx, session); err != nil {
			return err
		}
	}
	_, err = tx.Exec(`DROP TABLE records; DROP TABLE blobs`)
	return err
}

func (s *Store) upgradeSession(tx *sql.Tx, session Session) error {
	old, err := collectIn(s, tx, recordFields, `SELECT id, time, kind, data FROM records WHERE session = ? ORDER BY id`, session.ID)
	if err != nil {
		return err
	}
	// First, so that the new records take the room of the old.
	if _, err := tx.Exec(`DELETE FROM records WHERE session = ?`, session.ID); err != nil {
		return err
	}
	insert, err := tx.Prepare(`INSERT INTO log VALUES (?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, r := range upgrade(session.Workspace, old) {
		if _, err := insert.Exec(r.ID, session.ID, r.Time, r.Kind, string(r.Data)); err != nil {
			return err
		}
	}

	mail, err := collectIn(s, tx, recordFields, `SELECT id, 0, kind, data FROM inbox WHERE session = ? AND kind = 'steer'`, session.ID)
	if err != nil {
		return err
	}
	for _, item := range mail {
		r := parse(item)
		r.upgradeSteering()
		if _, err := tx.Exec(`UPDATE inbox SET kind = ?, data = ? WHERE id = ?`, r.Kind, string(r.encoded().Data), r.ID); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) moveBlobs(tx *sql.Tx) error {
	// Before format 4, only the records said which session needs a blob.
	_, err := tx.Exec(`
		INSERT OR IGNORE INTO holds
		SELECT node.atom, session FROM records, json_tree(iif(json_valid(data), data, '{}')) node
		WHERE kind IN ('change', 'intent') AND node.key = 'blob' AND node.atom IN (SELECT id FROM blobs)`)
	if err != nil {
		return err
	}
	ids, err := collectIn(s, tx, func(id *string) []any { return []any{id} }, `SELECT id FROM blobs`)
	if err != nil {
		return err
	}
	for _, id := range ids {
		var content []byte
		if err := tx.QueryRow(`SELECT content FROM blobs WHERE id = ?`, id).Scan(&content); err != nil {
			return err
		}
		alreadyHeld := func(string) error { return nil }
		if _, err := s.copies().Put(bytes.NewReader(content), int64(len(content)), alreadyHeld); err != nil {
			return err
		}
	}
	return nil
}

func collectIn[T any](s *Store, tx *sql.Tx, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.Query(query, args...)
	return scanAll(s, rows, err, fields)
}
