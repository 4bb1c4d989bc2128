package session

import (
	"agentd/agent/event"
	"agentd/agent/message"
)

// A Log is the records of a session, in order.
type Log []Record

// StateAt returns the session as it was when it had its first n records.
func (l Log) StateAt(n int) *State {
	state := newState()
	for _, record := range l[:n] {
		state.apply(record)
	}
	return state
}

// State returns the session as its last record leaves it.
func (l Log) State() *State { return l.StateAt(len(l)) }

// replay applies records that were written earlier, or by another process.
func (s *State) replay(log Log, tell func(event.Event)) {
	stepBegun := false
	retell := func(thought, said string) {
		if !stepBegun {
			tell(event.Step{Number: s.Run.Steps + 1})
		}
		if !stepBegun && thought != "" {
			tell(event.Reasoning{Text: thought})
		}
		if said != "" {
			tell(event.Text{Text: said})
		}
	}
	for _, record := range log {
		// A live run has streamed these before it wrote the record.
		switch r := record.(type) {
		case Thought:
			retell(r.Text, "")
		case Reply:
			retell(r.Message.Reasoning(), r.Message.Text())
		case event.CutOff:
			retell("", r.Text)
		}
		_, stepBegun = record.(Thought)
		s.advance(record, tell)
	}
}

// advance applies a record, and tells the events that stand for it.
func (s *State) advance(record Record, tell func(event.Event)) {
	s.apply(record)
	if e := eventOf(record); e != nil {
		tell(e)
	}
	if s.showsPlan(record) {
		tell(event.PlanOf(&s.Plan))
	}
}

// showsPlan reports whether a record has changed the plan, or begins a run's work on one that was left open.
func (s *State) showsPlan(record Record) bool {
	switch r := record.(type) {
	case Outcome:
		return r.Plan != nil
	case PlanChange:
		return true
	case event.Redo:
		return len(s.Plan.Tasks) > 0
	case event.Start:
		return (r.Auto != nil || s.Planned && r.Kind == "") && s.Plan.Current() != nil
	}
	return false
}

// eventOf returns the event that stands for a record, or nil.
func eventOf(record Record) event.Event {
	switch r := record.(type) {
	case System, Note, Thought, Change, Intent, PlanChange, Reset, LostImages, Refuted, Sightings, Reversal:
		return nil
	case Prompt:
		return r.Prompt
	case Steering:
		return r.Steering
	case Reply:
		return r.Spending
	case Outcome:
		return r.ToolResult
	case Check:
		return r.ToolResult
	case Compaction:
		return r.Compaction
	case Rollback:
		return r.Rollback
	}
	return record
}

// An Attempt is a call that the model made, and what came of it.
type Attempt struct {
	Call   message.Call
	Result event.ToolResult
}

// AttemptsSince returns the calls from a step on that have a result.
func (l Log) AttemptsSince(step int) []Attempt {
	var attempts []Attempt
	state := newState()
	for _, record := range l {
		if outcome, ok := record.(Outcome); ok && state.Steps() >= step && len(state.Open) > 0 {
			attempts = append(attempts, Attempt{Call: state.Open[0].Call, Result: outcome.ToolResult})
		}
		state.apply(record)
	}
	return attempts
}

// PromptOf returns the words with which the user began a turn.
func (l Log) PromptOf(turn int) string {
	for _, record := range l {
		if prompt, ok := record.(Prompt); ok {
			turn--
			if turn == 0 {
				return prompt.Text
			}
		}
	}
	return ""
}
