package agent

import (
	"log/slog"

	"agentd/agent/call"
	"agentd/agent/session"
	"agentd/agent/tool/background"
	"agentd/workspace/changes"
)

// hosted is what the agent keeps of a session between its runs.
//
// Background processes outlive a run that completes. They end when the agent is closed or
// turns to another session, and when a run is autonomous or is stopped. Isolated sessions are meant
// to work side by side, so to turn to one or away from one ends none.
type hosted struct {
	isolated   bool
	run        *Run // the last; nil before the first has started
	commands   *call.Commands
	processes  *background.Table
	background *session.Background
	writers    *changes.Writers
}

// host returns what is kept of a session that has just been claimed, and whether the
// background processes that it once had are gone. It ends those of the sessions that have no run.
func (a *Agent) host(s *session.Session, store *session.Store, isolated bool) (h *hosted, lostProcesses bool) {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	for id, other := range a.sessions {
		staysBeside := (isolated || other.isolated) && other.processes.AnyRunning()
		if id != s.ID && !staysBeside && !store.IsRunning(id) {
			other.processes.Close()
			delete(a.sessions, id)
		}
	}
	h = a.sessions[s.ID]
	// Another process may have run the session meanwhile, and taken ids.
	if h != nil && h.isolated == isolated && h.processes.Started() >= s.Started {
		s.Background(h.background)
		return h, false
	}
	if h != nil {
		h.processes.Close()
	}
	writer := s.Background(nil)
	id := s.ID // and not s, which would keep the run's whole history
	exited := func(exit background.Exit) {
		if err := writer.Exited(exit.Deltas, exit.News); err != nil {
			slog.Warn("the end of a process was not recorded", "session", id, "error", err)
		}
	}
	h = &hosted{isolated: isolated, commands: &call.Commands{}, processes: background.NewTable(s.Started, exited), background: writer, writers: &changes.Writers{}}
	a.sessions[s.ID] = h
	return h, s.Started > 0
}

func (a *Agent) register(h *hosted, run *Run) {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	h.run = run
}

// Running returns the runs of this agent's that have not ended.
func (a *Agent) Running() []*Run {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	var going []*Run
	for _, h := range a.sessions {
		if h.run != nil && h.run.Result() == nil {
			going = append(going, h.run)
		}
	}
	return going
}

// collectBackground records what the processes of the sessions that have no run have changed since that ended.
func (a *Agent) collectBackground() error {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	for _, h := range a.sessions {
		if h.run == nil || h.run.Result() == nil {
			continue
		}
		if err := h.background.Changed(h.writers.Collect()); err != nil {
			return err
		}
	}
	return nil
}

// endProcessesOf ends a session's background processes, and records what they have changed.
func (a *Agent) endProcessesOf(id string) error {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	h := a.sessions[id]
	if h == nil {
		return nil
	}
	h.processes.Close()
	return h.background.Changed(h.writers.Collect())
}

func (a *Agent) endProcesses() {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	for _, h := range a.sessions {
		h.processes.Close()
	}
}
