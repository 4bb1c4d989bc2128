package store

import (
	"database/sql"
	"time"
)

// chargesCount is how long a charge counts, and is kept.
const chargesCount = 24 * time.Hour

// HoldCharge sets aside what decide returns for a session's next call. decide is given what the
// calls of the last 24 hours have cost, and what is set aside for those under way, and no other
// process adds to either meanwhile. The worst case of a call whose process died counts as its cost.
func (s *Store) HoldCharge(session string, decide func(spent, held float64) float64) error {
	return s.writeError(s.transact(func(tx *sql.Tx) error {
		now := time.Now()
		if _, err := tx.Exec(`DELETE FROM charges WHERE time < ?`, now.Add(-chargesCount).UnixMilli()); err != nil {
			return err
		}
		if err := s.settleAbandoned(tx, session); err != nil {
			return err
		}
		var spent, held float64
		sums := `SELECT total(usd) FILTER (WHERE holder IS NULL), total(usd) FILTER (WHERE holder IS NOT NULL) FROM charges`
		if err := tx.QueryRow(sums).Scan(&spent, &held); err != nil {
			return err
		}
		usd := decide(spent, held)
		if usd == 0 {
			return nil
		}
		_, err := tx.Exec(`INSERT INTO charges (time, usd, holder) VALUES (?, ?, ?)`, now.UnixMilli(), usd, session)
		return err
	}))
}

// settleAbandoned ends the holds of the sessions that make no call now. The caller's own is one of those.
func (s *Store) settleAbandoned(tx *sql.Tx, caller string) error {
	rows, err := tx.Query(`SELECT holder FROM charges WHERE holder IS NOT NULL`)
	holders, err := scanAll(s, rows, err, func(holder *string) []any { return []any{holder} })
	if err != nil {
		return err
	}
	for _, holder := range holders {
		if holder != caller && s.Running(holder) {
			continue
		}
		if _, err := tx.Exec(`UPDATE charges SET holder = NULL WHERE holder = ?`, holder); err != nil {
			return err
		}
	}
	return nil
}

// SettleCharge puts the cost of a session's call in the place of what was set aside for it, if anything was.
func (s *Store) SettleCharge(session string, usd float64) error {
	return s.writeError(s.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM charges WHERE holder = ?`, session); err != nil || usd == 0 {
			return err
		}
		_, err := tx.Exec(`INSERT INTO charges (time, usd) VALUES (?, ?)`, time.Now().UnixMilli(), usd)
		return err
	}))
}
