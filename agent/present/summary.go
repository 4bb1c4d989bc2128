package present

import (
	"cmp"

	"agentd/internal/text"
)

// A Summary is a session as one item in the list of runs.
type Summary struct {
	Session   string `json:"session"`
	Title     string `json:"title"`
	State     string `json:"state"` // that of its [Status], or [Queued]
	Doing     string `json:"doing"` // or how its last run ended
	Cost      string `json:"cost"`
	Question  string `json:"question,omitempty"`
	Copy      *Copy  `json:"copy,omitempty"`
	Attempt   string `json:"attempt,omitempty"`
	Elsewhere bool   `json:"elsewhere,omitempty"`
	Text      string `json:"text"` // all but the title, on one line
}

// Queued is the state of a [Summary] whose run waits for its turn.
const Queued = "queued"

// Summary returns the session as an item in the list of runs.
func (p *Presenter) Summary() Summary {
	status := p.Status()
	s := Summary{
		Session: p.session, Title: text.Brief(p.title, 100), State: status.State, Doing: cmp.Or(status.Doing, status.Outcome),
		Cost: p.totals().Session.Money, Copy: status.Copy, Attempt: status.Attempt, Elsewhere: status.Elsewhere,
	}
	if status.InQueue {
		s.State = Queued
	}
	doing := s.Doing
	if status.Question != nil {
		s.Question = text.Brief(status.Question.Title, 200)
		doing += ": " + s.Question
	}
	cost := s.Cost
	if status.State == Idle && cost == p.totals().Run.Money {
		cost = "" // the outcome has it
	}
	var where string
	if s.Copy != nil {
		where = text.Uncapitalize(s.Copy.Text)
	}
	s.Text = text.Join(" · ", doing, cost, s.Attempt, where)
	return s
}
