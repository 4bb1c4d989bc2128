// Package store keeps sessions in SQLite. A session is an append-only log of
// records, whose meaning is the caller's. Several processes can share a store.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// A Store is safe for concurrent use.
type Store struct {
	dir    string
	db     *sql.DB
	append *sql.Stmt
	mail   *sql.Stmt
}

// Open opens the store in dir, and creates or migrates it as needed. A store
// that it cannot read is left as it is.
func Open(dir string) (*Store, error) {
	if dir == "" {
		return nil, errors.New("there is no home folder to keep sessions in; set AGENTD_STATE_DIR")
	}
	s := &Store{dir: dir}
	if err := s.open(); err != nil {
		if s.db != nil {
			_ = s.db.Close()
		}
		advice := "Mend that"
		if mayBeFullDisk(err) {
			advice = "If the disk is full, make room"
		}
		return nil, fmt.Errorf("cannot open the session store %s: %w. %s, or set AGENTD_STATE_DIR to another folder", s.path(), err, advice)
	}
	return s, nil
}

// Exists reports whether dir has a store.
func Exists(dir string) bool {
	_, err := os.Stat((&Store{dir: dir}).path())
	return dir != "" && err == nil
}

func (s *Store) path() string { return filepath.Join(s.dir, "agentd.db") }

func (s *Store) open() error {
	if err := os.MkdirAll(filepath.Join(s.dir, "locks"), 0o700); err != nil {
		return err
	}
	// SQLite does not wait for another process while it switches to WAL.
	opening := flock.New(s.lockPath(openingLock))
	if err := opening.Lock(); err != nil {
		return err
	}
	defer opening.Close()

	// The log holds the user's code, so only the user may read it.
	if f, err := os.OpenFile(s.path(), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close()
	}
	// SQLite would take a file of one byte for an empty one, and overwrite it.
	if info, err := os.Stat(s.path()); err == nil && info.Size() == 1 {
		return errors.New("file is not a database")
	}
	// With synchronous at NORMAL a commit survives a crash of the process at once.
	// A loss of power can take the last few commits, but not corrupt the store.
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.path()),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(NORMAL)"}
	var err error
	if s.db, err = sql.Open("sqlite", source.String()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
	if err := s.migrate(migrations); err != nil {
		return err
	}
	if s.append, err = s.db.Prepare(`INSERT INTO log (session, time, kind, data) VALUES (?, ?, ?, ?)`); err != nil {
		return err
	}
	s.mail, err = s.db.Prepare(`SELECT id, kind, data FROM inbox WHERE session = ? AND kind <> ? ORDER BY id`)
	return err
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// transact makes some changes, all or none. No other process writes meanwhile.
func (s *Store) transact(change func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) writeError(err error) error { return s.failure("write to", err) }

// failure says what could not be done, and what the user can do about the usual causes.
func (s *Store) failure(verb string, err error) error {
	if err == nil {
		return nil
	}
	advice := ""
	switch code := codeOf(err); {
	case mayBeFullDisk(err):
		advice = ". If the disk is full, make room, and then resume the session or repeat the command"
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		advice = ". It is damaged, and agentd does not repair or replace it. Move it away to start a new one"
	}
	return fmt.Errorf("cannot %s the session store %s: %w%s", verb, s.path(), err, advice)
}

func mayBeFullDisk(err error) bool {
	return codeOf(err) == sqlite3.SQLITE_FULL || codeOf(err) == sqlite3.SQLITE_IOERR
}

// codeOf returns SQLite's for an error, without the extended part, or else 0.
func codeOf(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

// collect runs a query and scans each row with the pointers that fields returns.
func collect[T any](s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := s.db.Query(query, args...)
	return scanAll(s, rows, err, fields)
}

func scanAll[T any](s *Store, rows *sql.Rows, err error, fields func(*T) []any) ([]T, error) {
	if err != nil {
		return nil, s.failure("read", err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, s.failure("read", err)
		}
		all = append(all, row)
	}
	return all, s.failure("read", rows.Err())
}
