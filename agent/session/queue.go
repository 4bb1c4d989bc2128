package session

import "agentd/agent/session/internal/store"

// A Ticket is a place in the queue of isolated runs, which all processes share.
type Ticket = store.Ticket

// JoinQueue returns the last place in that queue. The caller must leave it.
func (s *Store) JoinQueue() (*Ticket, error) {
	ticket, err := s.db.JoinQueue()
	return ticket, asStoreError(err)
}
