package session

import (
	"sync"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
	"agentd/workspace/changes"
)

// A Background writes to a session for its background processes, which outlive a run and
// end in any goroutine.
type Background struct {
	db     *store.Store
	id     string
	redact func(string) string

	placeMu    sync.Mutex // guards the rest
	turn, step int        // where the session is, for undo
	unapplied  []Change   // in the log, but maybe not in the state of the present run
}

// Background returns the writer for the session's processes: one that an earlier run has
// made, or for nil a new one.
func (s *Session) Background(earlier *Background) *Background {
	s.background = earlier
	if earlier == nil {
		s.background = &Background{db: s.db, id: s.ID, redact: s.redact}
	}
	s.background.meet(s.State)
	return s.background
}

// meet brings the writer and a run's state up to date with each other. It does no harm to apply a change twice.
func (b *Background) meet(state *State) {
	b.placeMu.Lock()
	defer b.placeMu.Unlock()
	for _, change := range b.unapplied {
		state.apply(change)
	}
	b.unapplied = nil
	b.turn = state.Turns
	b.step = state.Steps()
}

// Changed records what processes have changed.
func (b *Background) Changed(deltas []changes.Delta) error {
	if len(deltas) == 0 {
		return nil
	}
	b.placeMu.Lock()
	change := Change{Turn: b.turn, Step: b.step, Deltas: deltas, Background: true}
	b.unapplied = append(b.unapplied, change)
	b.placeMu.Unlock()
	return b.db.Append(b.id, encode(change)...)
}

// Exited records what a process has changed, and has the model told the news, if there is any.
func (b *Background) Exited(deltas []changes.Delta, news string) error {
	if err := b.Changed(deltas); err != nil {
		return err
	}
	if news == "" {
		return nil
	}
	return (&Store{db: b.db}).Post(b.id, event.Notice{Text: b.redact(news)})
}
