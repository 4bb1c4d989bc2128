package store

// A session's inbox holds mail from any process until its run takes that into the log.
// Mail is a record in waiting. Two kinds are the store's own: a row that is there while
// a run takes mail, and a request to stop.
const (
	openKind = "open"
	StopKind = "stop"
)

// OpenInbox lets mail in for the caller's run. A stop that was meant for an earlier one is dropped.
func (s *Store) OpenInbox(session string) error {
	_, err := s.db.Exec(`DELETE FROM inbox WHERE session = ?1 AND kind IN (?2, ?3); INSERT INTO inbox (session, kind, data) VALUES (?1, ?2, '')`,
		session, openKind, StopKind)
	return s.writeError(err)
}

// OpenInboxes returns the sessions that take mail, or did when their process died. The one
// whose run began last is first.
func (s *Store) OpenInboxes() ([]string, error) {
	return collect(s, func(id *string) []any { return []any{id} }, `SELECT session FROM inbox WHERE kind = ? ORDER BY id DESC`, openKind)
}

// CloseInbox lets no more urgent mail in, unless some is waiting, and reports whether it
// did. So urgent mail is either seen by the run, or refused to its sender.
func (s *Store) CloseInbox(session string, force bool) (bool, error) {
	return s.changed(`DELETE FROM inbox WHERE session = ?1 AND kind = ?2 AND (?3 OR NOT EXISTS (SELECT 1 FROM inbox WHERE session = ?1 AND urgent))`,
		session, openKind, force)
}

// Post adds mail, and reports whether it did: urgent mail needs an open inbox.
func (s *Store) Post(session string, mail Record, urgent bool) (bool, error) {
	return s.changed(`INSERT INTO inbox (session, kind, data, urgent) SELECT ?1, ?2, ?3, ?4 WHERE NOT ?4 OR EXISTS (SELECT 1 FROM inbox WHERE session = ?1 AND kind = ?5)`,
		session, mail.Kind, string(mail.Data), urgent, openKind)
}

// Mail returns what is waiting, the oldest first. It stays until [Store.Append] delivers it.
func (s *Store) Mail(session string) ([]Record, error) {
	rows, err := s.mail.Query(session, openKind)
	return scanAll(s, rows, err, func(r *Record) []any { return []any{&r.ID, &r.Kind, &r.Data} })
}

// Withdraw removes one piece of mail.
func (s *Store) Withdraw(id int64) error {
	_, err := s.db.Exec(`DELETE FROM inbox WHERE id = ?`, id)
	return s.writeError(err)
}

func (s *Store) changed(statement string, args ...any) (bool, error) {
	result, err := s.db.Exec(statement, args...)
	if err != nil {
		return false, s.writeError(err)
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
