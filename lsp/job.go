package lsp

import (
	"slices"
	"sync"
	"sync/atomic"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
)

// A job is a run of the agent's, whichever editor hears of it, or none.
type job struct {
	*agent.Run
	home   *server // started it
	from   anchor
	folder atomic.Pointer[string] // nil until its first event
	told   atomic.Bool            // its last event has been passed on

	passed chan struct{} // closed after that

	attempt  attempt
	isolated atomic.Bool // it works in a copy, so the editor's files have none of its changes
	alerter  *alerter

	viewMu sync.Mutex // held while an event is passed on, which keeps them in order; guards the run's view too
	recap  recap
	ending present.Row // once it has one
}

// A recap holds the latest of the events that tell how a run stands, for an editor that comes to it late.
type recap map[string]event.Event

var recapOrder = []string{"start", "plan", "turn", "usage", "step", "question"}

func (r recap) add(e event.Event) {
	switch {
	case slices.Contains(recapOrder, e.Type()):
		r[e.Type()] = e
	case e.Type() == "answer":
		delete(r, "question")
	case e.Type() == "result":
		clear(r)
	}
}

func (r recap) events() []event.Event {
	var events []event.Event
	for _, name := range recapOrder {
		if e := r[name]; e != nil {
			events = append(events, e)
		}
	}
	return events
}

func (s *server) newJob(started *agent.Run, arg argument) *job {
	j := &job{Run: started, home: s, from: anchor{uri: arg.URI}, recap: recap{}, passed: make(chan struct{})}
	j.alerter = j.newAlerter()
	if arg.Range != nil {
		j.from.line = arg.Range.Start.Line
	}
	return j
}

// follow passes a job's events on until it ends.
func (s *server) follow(j *job) {
	s.stateMu.Lock()
	s.jobs = append(s.jobs, j)
	s.stateMu.Unlock()
	s.runOf(j)
	s.running.Go(func() {
		for e := range j.Events() {
			survive(func() { j.pass(e) })
		}
		j.told.Store(true)
		defer close(j.passed)
		s.stateMu.Lock()
		defer s.stateMu.Unlock()
		s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
	})
}

// going returns the jobs that were started here and have not ended.
func (s *server) going() []*job {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return slices.Clone(s.jobs)
}

func (j *job) pass(e event.Event) {
	if start, ok := e.(event.Start); ok {
		j.isolated.Store(start.Copy != "")
		j.folder.Store(&start.Workspace)
		defer j.home.hub.place() // in case the editor left as the run began
	}
	j.viewMu.Lock()
	defer j.viewMu.Unlock()
	heard := j.toEditor(func(s *server, r *run) { s.relay(r, e, j.alerter.see(j.View().Show(e))) })
	if !heard {
		j.alerter.see(j.View().Show(e))
	}
	j.recap.add(e)
	if _, ended := e.(event.Result); !ended {
		return
	}
	rows := j.View().Rows()
	j.ending = rows[len(rows)-1]
	if !heard && j.attempt.contest == nil {
		j.noteEnding()
	}
}

// toEditor calls tell with the editor that the job has now, and reports whether there is
// one. An editor that is new to the job first catches up. The caller holds viewMu.
func (j *job) toEditor(tell func(*server, *run)) bool {
	s := j.home.host.Load()
	done, ok := s.enter()
	if !ok {
		return false
	}
	defer done()
	r := s.runOf(j)
	if past := j.recap.events(); !r.begun && len(past) > 0 {
		s.catchUp(r, past)
	}
	tell(s, r)
	return true
}

// hasWorkToApply reports whether the job's copy is one that waits to be applied. The caller holds viewMu, or the job has passed.
func (j *job) hasWorkToApply() bool {
	inCopy := j.View().Status().Copy
	return inCopy != nil && slices.Contains(inCopy.Actions, present.Apply)
}
