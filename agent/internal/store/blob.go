package store

// Put keeps content under an id that is derived from it, for as long as the session is kept.
// The hold comes first, so that [Store.Sweep] cannot take the blob before a record names it.
func (s *Store) Put(session, id string, content []byte) error {
	_, err := s.db.Exec(`INSERT OR IGNORE INTO holds VALUES (?1, ?2); INSERT OR IGNORE INTO blobs VALUES (?1, coalesce(?3, x''))`, id, session, content)
	return s.writeError(err)
}

// Get returns what Put has kept.
func (s *Store) Get(id string) (content []byte, err error) {
	err = s.db.QueryRow(`SELECT content FROM blobs WHERE id = ?`, id).Scan(&content)
	return content, err
}
