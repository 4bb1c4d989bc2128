package store

import (
	"database/sql"
	"fmt"
)

// A migration changes a store inside a transaction.
type migration func(*Store, *sql.Tx) error

func statements(script string) migration {
	return func(_ *Store, tx *sql.Tx) error {
		_, err := tx.Exec(script)
		return err
	}
}

// migrations[n] takes a store from format n to format n+1. A released entry never
// changes: add one, with a fixture of the new format in agent/testdata/formats.
var migrations = []migration{statements(`
	CREATE TABLE sessions (
		id        TEXT PRIMARY KEY,
		workspace TEXT NOT NULL,
		title     TEXT NOT NULL,
		created   INTEGER NOT NULL -- like every time here, in Unix milliseconds
	) WITHOUT ROWID;
	CREATE TABLE records (
		id      INTEGER PRIMARY KEY,
		session TEXT NOT NULL REFERENCES sessions,
		time    INTEGER NOT NULL,
		kind    TEXT NOT NULL,
		data    TEXT NOT NULL -- JSON
	);
	CREATE INDEX records_by_session ON records (session);
	CREATE TABLE grants (
		workspace TEXT NOT NULL,
		kind      TEXT NOT NULL,
		value     TEXT NOT NULL,
		PRIMARY KEY (workspace, kind, value)
	) WITHOUT ROWID;
`), statements(`
	CREATE TABLE blobs (
		id      TEXT PRIMARY KEY, -- the SHA-256 of the content
		content BLOB NOT NULL
	);
	CREATE INDEX records_of_changes ON records (session) WHERE kind IN ('change', 'undo');
`), statements(`
	CREATE TABLE inbox (
		id      INTEGER PRIMARY KEY,
		session TEXT NOT NULL REFERENCES sessions,
		kind    TEXT NOT NULL,
		data    TEXT NOT NULL, -- JSON
		urgent  INTEGER NOT NULL DEFAULT 0 -- the run must not complete before it has read this
	);
	CREATE INDEX inbox_by_session ON inbox (session);
	CREATE INDEX sessions_by_workspace ON sessions (workspace);
`), statements(`
	CREATE TABLE holds (
		blob    TEXT NOT NULL REFERENCES blobs,
		session TEXT NOT NULL REFERENCES sessions,
		PRIMARY KEY (blob, session)
	) WITHOUT ROWID;
`), statements(`
	-- New content for undo is in the folder "copies", where holds refer to it.
	CREATE INDEX holds_by_session ON holds (session);
`), toFormat6, statements(`
	CREATE TABLE reviews (
		path    TEXT PRIMARY KEY, -- real
		session TEXT NOT NULL REFERENCES sessions,
		state   TEXT NOT NULL -- JSON
	);
	CREATE TABLE recalls (
		session TEXT PRIMARY KEY REFERENCES sessions,
		through INTEGER NOT NULL -- the id of a record
	) WITHOUT ROWID;
`), statements(`
	-- What calls have cost. A row outlives its session, so that deleting one frees no budget.
	CREATE TABLE charges (
		time   INTEGER NOT NULL,
		usd    REAL NOT NULL,
		holder TEXT -- the session whose call is under way, and can cost so much at most
	);
`), statements(`
	DROP INDEX log_of_changes;
	CREATE INDEX log_of_changes ON log (session, kind) WHERE kind IN ('change', 'undo', 'rewind', 'redo', 'fork');
`), statements(`
	DROP INDEX log_of_changes;
	CREATE INDEX log_of_changes ON log (session, kind) WHERE kind IN ('change', 'undo', 'rewind', 'redo', 'fork', 'apply', 'discard');
`)}

// migrate brings the store to the last format, all the way or not at all.
func (s *Store) migrate(steps []migration) error {
	var version int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	switch {
	case version == len(steps):
		return nil
	case version > len(steps) || version < 0:
		return fmt.Errorf("it has format %d, from a newer agentd, and this one reads up to %d", version, len(steps))
	}
	if _, err := s.db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		for _, step := range steps[version:] {
			if err := step(s, tx); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(steps)))
		return err
	})
}
