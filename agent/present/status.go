package present

import (
	"fmt"
	"math"

	"agentd/agent/event"
	"agentd/internal/text"
)

// A Status says how a session stands now.
type Status struct {
	State     string   `json:"state"`
	Title     string   `json:"title"`
	Model     string   `json:"model"`
	Effort    string   `json:"effort,omitempty"`
	Approval  string   `json:"approval"`
	Elsewhere bool     `json:"elsewhere,omitempty"`
	Queued    []string `json:"queued,omitempty"`
	Outcome   string   `json:"outcome,omitempty"`  // of the last run, if none is going
	Proposed  bool     `json:"proposed,omitempty"` // a plan waits to be started
	Copy      *Copy    `json:"copy,omitempty"`     // nil unless the session is isolated
	Attempt   string   `json:"attempt,omitempty"`  // such as "attempt 2 of 3"

	// During a run:
	Doing    string    `json:"doing,omitempty"`
	Position string    `json:"position,omitempty"`
	Step     int       `json:"step"`
	Auto     bool      `json:"auto,omitempty"`
	Planning bool      `json:"planning,omitempty"`
	InQueue  bool      `json:"in_queue,omitempty"` // it waits for other runs to end
	Retry    string    `json:"retry,omitempty"`    // why the run waits to ask the model again
	Question *Question `json:"question,omitempty"`
}

// The states of a [Status].
const (
	Idle    = "idle"
	Running = "running"
	Waiting = "waiting" // for an answer
)

// An activity is what a run that is going is about.
type activity struct {
	step     int
	replies  int // the steps that have had theirs
	turn     string
	writing  bool
	calls    []int            // the rows of those that have no result, the oldest first
	wait     *event.Countdown // before a retry
	question *Question
	report   string
	standby  string // the reason, while it waits for other runs
}

// lastRun is the run that is going, or else the last.
type lastRun struct {
	start    event.Start
	spending event.Spending
	outcome  string
}

// during is like [on], for what only changes the activity of a run.
func during[E event.Event](handle func(*activity, E)) {
	on(func(p *Presenter, e E) {
		if p.run != nil {
			handle(p.run, e)
		}
	})
}

func init() {
	during(func(a *activity, e event.Step) {
		a.step = e.Number
		a.writing = false
		a.wait = nil
	})
	during(func(a *activity, _ event.Text) {
		a.writing = true
		a.wait = nil
	})
	during(func(a *activity, _ event.Reasoning) {
		a.writing = false
		a.wait = nil
	})
	during(func(a *activity, _ event.Spending) {
		a.replies = a.step
		a.writing = false
	})
	during(func(a *activity, e event.Retry) { a.waitFor(event.Countdown(e)) })
	during((*activity).waitFor)

	// It can come in the middle of an answer, where a row would not stand in the same place when replayed.
	on(func(p *Presenter, e event.Tightened) { p.last.start.Approval = e.Approval })
}

func (a *activity) waitFor(c event.Countdown) {
	a.writing = false
	a.wait = nil
	if c.Seconds > 0 {
		a.wait = &c
	}
}

// Status returns how the session stands.
func (p *Presenter) Status() Status {
	status := Status{State: Idle, Title: p.title, Model: p.last.start.Model, Effort: p.last.start.Effort, Approval: p.last.start.Approval, Outcome: p.last.outcome, Proposed: p.proposed}
	status.Copy = p.copyStatus()
	status.Attempt = p.attempt
	if len(p.queued) > 0 {
		status.Queued = p.queued
	}
	run := p.run
	if run == nil {
		return status
	}
	status.State = Running
	status.Elsewhere = p.Elsewhere
	status.Auto = p.last.start.Auto != nil
	status.Planning = p.last.start.Kind == event.Planning
	status.Step = run.step
	status.Position = run.turn
	if run.step > 0 {
		status.Position = text.Join(" · ", run.turn, fmt.Sprint("step ", run.step))
	}
	switch {
	case run.question != nil:
		status.State = Waiting
		status.Question = run.question
		status.Doing = "Waiting for your answer"
	case run.standby != "":
		status.InQueue = run.standby == event.InQueue
		status.Doing = standbyWords[run.standby]
	case run.wait != nil:
		left := int(math.Ceil(run.wait.Seconds))
		status.Doing = fmt.Sprintf("Trying again in %d:%02d", left/60, left%60)
		status.Retry = run.wait.Reason
	case len(run.calls) > 0:
		// Results come in order, so it is the oldest call that the run waits for.
		row := p.rows.all[run.calls[0]]
		status.Doing = text.Brief(text.Join(" ", row.Call.Verb, row.Text), 100)
	case p.last.start.Kind == event.Compacting:
		status.Doing = "Summarising"
	case run.writing:
		status.Doing = "Writing"
	case run.step == 0 && !p.Elsewhere: // of a run elsewhere, a step is known only once it is over
		status.Doing = "Starting"
	default:
		status.Doing = "Thinking"
	}
	return status
}
