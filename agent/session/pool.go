package session

import "agentd/agent/session/internal/store"

// A Pool is one attempt's way to the costs of all attempts at its task. It is a [provider.Book].
type Pool struct {
	db               *store.Store
	contest, session string
}

// Pool returns that of a session, which the caller must have claimed.
func (s *Store) Pool(contest, session string) Pool {
	return Pool{db: s.db, contest: contest, session: session}
}

// RemovePool is for a contest none of whose attempts can be resumed as one.
func (s *Store) RemovePool(contest string) { s.db.RemovePool(contest) }

// Hold sets aside what decide returns for the session's next call.
func (p Pool) Hold(decide func(spent, held float64) float64) error {
	return asStoreError(p.db.HoldInPool(p.contest, p.session, decide))
}

// Settle records what the call has cost.
func (p Pool) Settle(usd float64) error {
	return asStoreError(p.db.SettleInPool(p.contest, p.session, usd))
}
