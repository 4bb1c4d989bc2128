package store

// A Grant is one "Always Allow" of a workspace.
type Grant struct{ Kind, Value string }

// Grants returns the grants of a workspace, in a stable order.
func (s *Store) Grants(workspace string) ([]Grant, error) {
	return collect(s, func(g *Grant) []any { return []any{&g.Kind, &g.Value} },
		`SELECT kind, value FROM grants WHERE workspace = ? ORDER BY kind, value`, workspace)
}

// Grant adds a grant.
func (s *Store) Grant(workspace string, g Grant) error {
	_, err := s.db.Exec(`INSERT OR IGNORE INTO grants VALUES (?, ?, ?)`, workspace, g.Kind, g.Value)
	return s.writeError(err)
}

// Revoke removes a grant.
func (s *Store) Revoke(workspace string, g Grant) error {
	_, err := s.db.Exec(`DELETE FROM grants WHERE workspace = ? AND kind = ? AND value = ?`, workspace, g.Kind, g.Value)
	return s.writeError(err)
}
