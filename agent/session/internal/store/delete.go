package store

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Delete removes a session, all or none, with its saved outputs, its copy of the workspace and the copies of it that were made for editors.
// The caller must have claimed it, and should then call [Store.Sweep].
func (s *Store) Delete(session string) error {
	err := s.erase(session,
		`DELETE FROM reviews WHERE session = ?`, `DELETE FROM recalls WHERE session = ?`,
		`DELETE FROM inbox WHERE session = ?`, `DELETE FROM log WHERE session = ?`, `DELETE FROM sessions WHERE id = ?`)
	if err == nil {
		s.deleteCopies(session)
		_ = os.RemoveAll(OutputFolder(s.dir, session))
		err = s.RemoveCopy(session)
	}
	return err
}

// erase runs statements in one transaction, and overwrites what they delete.
func (s *Store) erase(arg any, statements ...string) error {
	return s.writeError(s.transact(func(tx *sql.Tx) error {
		for _, statement := range slices.Concat([]string{`PRAGMA secure_delete = ON`}, statements, []string{`PRAGMA secure_delete = OFF`}) {
			if _, err := tx.Exec(statement, arg); err != nil {
				return err
			}
		}
		return nil
	}))
}

// deleteCopies removes the pages that are named after a session, and the notes that carry one.
func (s *Store) deleteCopies(session string) {
	for _, dir := range []string{"pages", "notes"} {
		_ = filepath.WalkDir(filepath.Join(s.dir, dir), func(path string, entry os.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil
			}
			copied := strings.HasPrefix(entry.Name(), session)
			if dir == "notes" {
				note, _ := os.ReadFile(path)
				copied = bytes.Contains(note, []byte(`"page":"`+session))
			}
			if copied {
				_ = os.Remove(path)
			}
			return nil
		})
	}
}

// Sweep removes what belongs to no session, and gives the space back. Runs can go on meanwhile.
func (s *Store) Sweep() error {
	// A background process can outlive its session, and still write to it.
	const orphaned = ` WHERE session NOT IN (SELECT id FROM sessions)`
	if err := s.erase(nil, `DELETE FROM reviews`+orphaned, `DELETE FROM holds`+orphaned, `DELETE FROM inbox`+orphaned, `DELETE FROM log`+orphaned); err != nil {
		return err
	}
	err := s.copies().Sweep(func() ([]string, error) {
		return collect(s, func(id *string) []any { return []any{id} }, `SELECT DISTINCT blob FROM holds`)
	})
	if err != nil {
		return err
	}
	return s.shrink()
}

// shrink writes the file anew, which also drops what SQLite has left in gaps when it moved
// rows about, and empties the write-ahead log. That holds up every writer, so a large store
// is left to reuse its space while a run is going on.
func (s *Store) shrink() error {
	const quickly = 64 << 20
	var used int64
	if err := s.db.QueryRow(`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used); err != nil {
		return s.failure("read", err)
	}
	statements := `PRAGMA wal_checkpoint(TRUNCATE)`
	if used < quickly || len(s.Claimed()) == 0 {
		statements = `VACUUM; ` + statements
	}
	_, err := s.db.Exec(statements)
	return s.failure("shrink", err)
}
