package lsp

import (
	"slices"
	"sync"
	"sync/atomic"

	"agentd/agent"
	"agentd/agent/event"
)

// A job is a run of the agent's, whichever editor hears of it, or none.
type job struct {
	*agent.Run
	home   *server // started it
	from   anchor
	folder atomic.Pointer[string] // nil until its first event
	told   atomic.Bool            // its last event has been passed on

	alerter *alerter

	viewMu sync.Mutex // held while an event is passed on, which keeps them in order; guards the run's view too
	recap  recap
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

// follow passes a run's events on until it ends.
func (s *server) follow(started *agent.Run, arg argument) {
	j := &job{Run: started, home: s, from: anchor{uri: arg.URI}, recap: recap{}}
	j.alerter = j.newAlerter()
	if arg.Range != nil {
		j.from.line = arg.Range.Start.Line
	}
	s.stateMu.Lock()
	s.jobs = append(s.jobs, j)
	s.stateMu.Unlock()
	s.runOf(j)
	s.running.Go(func() {
		for e := range j.Events() {
			survive(func() { j.pass(e) })
		}
		j.told.Store(true)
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
	if _, ended := e.(event.Result); ended && !heard && j.home.lasting.Err() == nil {
		rows := j.View().Rows()
		j.home.noteEnding(*j.folder.Load(), j.Session(), rows[len(rows)-1])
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
