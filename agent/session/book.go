package session

import "agentd/agent/session/internal/store"

// A Book is one session's way to the costs of all runs. It is a [provider.Book].
type Book struct {
	db      *store.Store
	session string
}

// Book returns that of a session, which the caller must have claimed.
func (s *Store) Book(session string) Book { return Book{db: s.db, session: session} }

// Hold sets aside what decide returns for the session's next call.
func (b Book) Hold(decide func(spent, held float64) float64) error {
	return asStoreError(b.db.HoldCharge(b.session, decide))
}

// Settle records what the call has cost.
func (b Book) Settle(usd float64) error { return asStoreError(b.db.SettleCharge(b.session, usd)) }
