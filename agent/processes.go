package agent

import (
	"log/slog"
	"sync"

	"agentd/agent/session/store"
	"agentd/agent/tool/background"
)

// processes are those that a session has in the background. They outlive a run that
// completes, and end with the session: when the agent is closed or turns to another, and
// when a run is autonomous or is stopped.
type processes struct {
	*background.Table

	mu         sync.Mutex
	turn, step int            // where the session is, for undo
	unfolded   []changeRecord // in the log, but maybe not in the conversation of a run
}

// processesOf returns the processes of the session that r has claimed, and whether they
// are new. It ends those of the sessions that have no run.
func (a *Agent) processesOf(r *Run) (p *processes, isNew bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for session, other := range a.processes {
		if session != r.id && !r.store.Running(session) {
			other.Close()
			delete(a.processes, session)
			a.commandsOf.Delete(session)
		}
	}
	// Another process may have run the session meanwhile, and taken ids.
	if p = a.processes[r.id]; p != nil && p.Started() >= r.conversation.started {
		return p, false
	} else if p != nil {
		p.Close()
	}
	p = &processes{}
	p.Table = background.NewTable(r.conversation.started, func(exit background.Exit) { p.report(r.store, r.id, r.redact(exit.News), exit) })
	a.processes[r.id] = p
	return p, true
}

// meet brings the processes and a run's conversation up to date with each other.
func (p *processes) meet(c *conversation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, change := range p.unfolded {
		c.fold(change)
	}
	p.turn, p.step, p.unfolded = c.turns(), c.steps(), nil
}

// report can be called with no run going on, so it writes to the store itself.
func (p *processes) report(s *store.Store, session, news string, exit background.Exit) {
	p.mu.Lock()
	change := changeRecord{Turn: p.turn, Deltas: exit.Deltas, Step: p.step, Background: true}
	p.unfolded = append(p.unfolded, change)
	p.mu.Unlock()
	var err error
	if len(change.Deltas) > 0 {
		err = appendLog(s, session, change)
	}
	if news != "" && postUrgent(s, session, Notice{news}) != nil {
		err = post(s, session, Notice{news})
	}
	if err != nil {
		slog.Warn("the end of a process was not recorded", "session", session, "error", err)
	}
}
