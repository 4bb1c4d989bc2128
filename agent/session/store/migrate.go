package store

import (
	"database/sql"
	"fmt"
)

// migrations[n] takes a store from format n to format n+1. A released entry never
// changes: add one, with a fixture of the new format in agent/testdata/formats.
var migrations = []string{`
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
`, `
	CREATE TABLE blobs (
		id      TEXT PRIMARY KEY, -- the SHA-256 of the content
		content BLOB NOT NULL
	);
	CREATE INDEX records_of_changes ON records (session) WHERE kind IN ('change', 'undo');
`, `
	CREATE TABLE inbox (
		id      INTEGER PRIMARY KEY,
		session TEXT NOT NULL REFERENCES sessions,
		kind    TEXT NOT NULL,
		data    TEXT NOT NULL, -- JSON
		urgent  INTEGER NOT NULL DEFAULT 0 -- the run must not complete before it has read this
	);
	CREATE INDEX inbox_by_session ON inbox (session);
	CREATE INDEX sessions_by_workspace ON sessions (workspace);
`, `
	CREATE TABLE holds (
		blob    TEXT NOT NULL REFERENCES blobs,
		session TEXT NOT NULL REFERENCES sessions,
		PRIMARY KEY (blob, session)
	) WITHOUT ROWID;
`, `
	-- New content for undo is in the folder "copies", where holds refer to it.
	CREATE INDEX holds_by_session ON holds (session);
`}

// migrate brings db to the last format, all the way or not at all.
func migrate(db *sql.DB, steps []string) error {
	var version int
	if err := db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	switch {
	case version == len(steps):
		return nil
	case version > len(steps) || version < 0:
		return fmt.Errorf("it has format %d, from a newer agentd, and this one reads up to %d", version, len(steps))
	}
	if _, err := db.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, step := range steps[version:] {
		if _, err := tx.Exec(step); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(steps))); err != nil {
		return err
	}
	return tx.Commit()
}
