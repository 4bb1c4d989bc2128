package rig

import (
	"database/sql"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

// Rows counts rows in the store, such as "inbox WHERE kind = 'steer'". It is for waiting
// on what nothing announces.
func (p *Project) Rows(from string) (n int) {
	db, err := sql.Open("sqlite", filepath.Join(p.State, "agentd.db"))
	Must(p.t, err)
	defer db.Close()
	_ = db.QueryRow("SELECT count(*) FROM " + from).Scan(&n)
	return n
}
