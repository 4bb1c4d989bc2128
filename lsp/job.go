package lsp

import (
	"slices"
	"sync"
	"sync/atomic"

	"agentd/agent"
)

// A job is a run of the agent's, whichever editor hears of it, or none.
type job struct {
	*agent.Run
	home   *server // started it
	from   anchor
	folder atomic.Pointer[string] // nil until its first event
	told   atomic.Bool            // its last event has been passed on

	mu    sync.Mutex // held while an event is passed on, which keeps them in order
	recap recap
}

// A recap holds the latest of the events that tell how a run stands.
type recap struct {
	start, plan, turn, usage, step, question agent.Event

	report string // of an autonomous run that is about to end
}

func (r *recap) add(event agent.Event) {
	switch e := event.(type) {
	case agent.Start:
		r.start = event
	case agent.Plan:
		r.plan = event
	case agent.Turn:
		r.turn = event
	case agent.Spending:
		r.usage = event
	case agent.Report:
		r.report = e.Text
	case agent.Step:
		r.step = event
	case agent.Question:
		r.question = event
	case agent.Answer:
		r.question = nil
	}
}

func (r *recap) events() []agent.Event {
	return slices.DeleteFunc([]agent.Event{r.start, r.plan, r.turn, r.usage, r.step, r.question}, func(e agent.Event) bool { return e == nil })
}

// follow passes a run's events on until it ends.
func (s *server) follow(started *agent.Run, arg argument) {
	j := &job{Run: started, home: s, from: anchor{uri: arg.URI}}
	if arg.Range != nil {
		j.from.line = arg.Range.Start.Line
	}
	s.mu.Lock()
	s.jobs = append(s.jobs, j)
	s.mu.Unlock()
	s.runOf(j)
	s.running.Go(func() {
		for event := range j.Events() {
			survive(func() { j.pass(event) })
		}
		j.told.Store(true)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
	})
}

// going returns the jobs that were started here and have not ended.
func (s *server) going() []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.jobs)
}

func (j *job) pass(event agent.Event) {
	if start, ok := event.(agent.Start); ok {
		j.folder.Store(&start.Workspace)
		defer j.home.hub.place() // in case the editor left as the run began
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	heard := j.tell(event)
	j.recap.add(event)
	if result, ok := event.(agent.Result); ok {
		if !heard && j.home.lasting.Err() == nil {
			j.home.noteResult(*j.folder.Load(), result, j.recap.report)
		}
		j.recap = recap{}
	}
}

// tell passes an event, unless that is nil, to the editor that the job has now, and
// reports whether there is one. An editor that is new to the job first gets the
// recap. The caller holds the lock.
func (j *job) tell(event agent.Event) bool {
	s := j.home.host.Load()
	done, ok := s.enter()
	if !ok {
		return false
	}
	defer done()
	r := s.runOf(j)
	if !r.caughtUp {
		r.caughtUp = true
		for i, past := range j.recap.events() {
			s.relay(r, past, i == 0)
		}
	}
	if event != nil {
		s.relay(r, event, false)
	}
	return true
}
