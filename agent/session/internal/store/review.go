package store

import (
	"path/filepath"
	"strings"
)

// A Review is the state of one file under review, whose meaning is the caller's.
type Review struct {
	Path  string
	State []byte
}

func reviewFields(r *Review) []any { return []any{&r.Path, &r.State} }

// Reviews returns those of the files below a folder.
func (s *Store) Reviews(folder string) ([]Review, error) {
	folder = strings.TrimSuffix(folder, string(filepath.Separator))
	first := folder + string(filepath.Separator)
	beyond := folder + string(filepath.Separator+1)
	return collect(s, reviewFields, `SELECT path, state FROM reviews WHERE path >= ? AND path < ?`, first, beyond)
}

// Review returns that of one file, if it has one.
func (s *Store) Review(path string) ([]Review, error) {
	return collect(s, reviewFields, `SELECT path, state FROM reviews WHERE path = ?`, path)
}

// SetReview keeps a file's state for as long as a session is kept.
func (s *Store) SetReview(path, session string, state []byte) error {
	_, err := s.db.Exec(`INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)`, path, session, string(state))
	return s.writeError(err)
}

// RemoveReview ends the review of a file.
func (s *Store) RemoveReview(path string) error {
	_, err := s.db.Exec(`DELETE FROM reviews WHERE path = ?`, path)
	return s.writeError(err)
}

// Recalled returns the id of the last record of a session that has been brought under review, or 0.
func (s *Store) Recalled(session string) (int64, error) {
	var through int64
	err := s.db.QueryRow(`SELECT coalesce(max(through), 0) FROM recalls WHERE session = ?`, session).Scan(&through)
	return through, s.failure("read", err)
}

// SetRecalled sets what Recalled returns.
func (s *Store) SetRecalled(session string, through int64) error {
	_, err := s.db.Exec(`INSERT OR REPLACE INTO recalls VALUES (?, ?)`, session, through)
	return s.writeError(err)
}
