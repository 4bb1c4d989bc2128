package lsp

import (
	"slices"

	"go.lsp.dev/protocol"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// relay passes an event of a run on to the editor, with what it has changed in the run's view.
func (s *server) relay(r *run, e event.Event, patch present.Patch) {
	if _, starts := e.(event.Start); starts {
		snapshot := s.begin(r)
		s.sendEvent(r, e, false)
		s.showStatus(r, snapshot)
		return
	}
	if !r.begun { // it closes what a crash has left open, and the snapshot will have that
		s.sendEvent(r, e, false)
		return
	}
	if s.can.view && !patch.IsEmpty() {
		s.notify(viewMethod, patch)
	}
	s.sendEvent(r, e, false)
	s.showStatus(r, patch)
	s.followFindings(r, e)
	for _, change := range patch.Changes {
		s.announce(r, change.Row)
	}
}

// catchUp shows the editor a run that was under way already.
func (s *server) catchUp(r *run, recap []event.Event) {
	snapshot := s.begin(r)
	for i, e := range recap {
		s.sendEvent(r, e, i == 0)
	}
	s.showStatus(r, snapshot)
}

// begin turns the editor to a run if that is wanted, and returns the snapshot of its session.
func (s *server) begin(r *run) present.Patch {
	r.begun = true
	snapshot := r.View().Snapshot()
	s.viewing.sessionMu.Lock()
	defer s.viewing.sessionMu.Unlock()
	if r.wanted || s.shownSession() == r.Session() {
		s.turnTo(snapshot)
	}
	return snapshot
}

// sendEvent is for a plugin that takes events. attached marks the start of a run that was under way already.
func (s *server) sendEvent(r *run, e event.Event, attached bool) {
	if !s.can.events {
		return
	}
	if data, err := event.Marshal(e); err == nil {
		s.notify("agentd/event", struct {
			Session  string          `json:"session"`
			Event    protocol.LSPAny `json:"event"`
			Attached bool            `json:"attached,omitzero"`
		}{r.Session(), data, attached})
	}
}

// showStatus keeps the run's progress and its question up to date.
func (s *server) showStatus(r *run, patch present.Patch) {
	if patch.Status == nil {
		r.progress.show(patch, r.View().Rows())
		return
	}
	s.setName(r, r.caption())
	if patch.Status.State != r.progress.status.State || patch.Status.InQueue != r.progress.status.InQueue {
		s.runsChanged()
	}
	r.progress.show(patch, r.View().Rows())
	s.setQuestion(r, patch.Status.Question)
}

func (s *server) setName(r *run, name string) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if r.name == name {
		return
	}
	r.name = name
	if slices.ContainsFunc(s.runs, func(other *run) bool { return other.question != nil }) {
		s.publishDiagnostics() // the question of a run that was alone now says whose it is
	}
}

// announce makes a message of a row that the user must not miss, unless a plugin shows it.
func (s *server) announce(r *run, row present.Row) {
	switch row.Kind {
	case present.WarningRow, present.UndoRow:
		if !s.can.view {
			s.showRow(row)
		}
	case present.LimitsRow:
		if !s.can.plugin() {
			s.showRow(row)
		}
	case present.EndingRow:
		if r.attempt.contest == nil { // see concludeAttempts
			s.announceEnding(r.job, s.nameOfRun(r), row)
		}
	}
}

// announceEnding also offers what can follow. name is the job's, or "" if it needs none. The caller holds viewMu.
func (s *server) announceEnding(j *job, name string, row present.Row) {
	if s.can.plugin() {
		return
	}
	s.showEnding(j.Session(), name, row)
	switch {
	case row.Ending.Plan != "":
		s.beside(func() { s.offerToStart(j.Session()) })
	case j.hasWorkToApply():
		s.beside(func() { s.offerToApply(j.Session(), text.Capitalize(row.Outcome())) })
	}
}

func (s *server) showRow(row present.Row) {
	level := protocol.MessageTypeInfo
	if row.Tone == present.Warning {
		level = protocol.MessageTypeWarning
	}
	s.show(level, row.String())
}
