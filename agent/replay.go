package agent

import (
	"context"
	"iter"
	"time"

	"agentd/agent/plan"
	"agentd/agent/provider"
	"agentd/agent/tool"
)

// Replay returns the events of all of a session's runs, as far as they are stored.
func (a *Agent) Replay(session Session) ([]Event, error) {
	s, err := a.openStore()
	if err != nil {
		return nil, err
	}
	log, err := readLog(s, session.ID)
	return new(replay).feed(log), err
}

// Follow is like Replay, and goes on for as long as any process runs the session. What
// the model says comes a step at a time. An error is the last thing that it yields.
func (a *Agent) Follow(ctx context.Context, session Session) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		s, err := a.openStore()
		var past replay
		for last, running := int64(0), true; err == nil && running; {
			running = s.Running(session.ID) // first, so that the last records are not missed
			stored, readErr := s.Records(session.ID, last)
			var log []record
			if log, err = decodeLog(session.ID, stored, readErr); len(log) > 0 {
				last = stored[len(stored)-1].ID
			}
			for _, event := range past.feed(log) {
				if !yield(event, nil) {
					return
				}
			}
			if running {
				select {
				case <-time.After(100 * time.Millisecond):
				case <-ctx.Done():
					err = ctx.Err()
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// A replay is the fold of a log into events.
type replay struct {
	events    []Event
	steps     int
	open      []provider.Call // calls without a result
	announced bool            // the first of them has its event
	plan      plan.Plan
}

// feed returns the events of the next records.
func (p *replay) feed(log []record) []Event {
	p.events = nil
	for _, r := range log {
		switch r := r.(type) {
		case Start:
			p.steps = 0
		case replyRecord:
			p.steps, p.open = p.steps+1, r.Calls
			if p.events = append(p.events, Step{p.steps}); r.Text != "" {
				p.events = append(p.events, Text{r.Text})
			}
		case rollbackRecord:
			p.open, p.announced = nil, false
		case Question, Explanation:
			p.announce()
		case checkRecord:
			p.events = append(p.events, ToolCall{r.ID, r.Tool, r.Subject})
		case resultRecord:
			p.announce()
			p.open, p.announced = p.open[min(1, len(p.open)):], false
		}
		if event := eventOf(r); event != nil {
			p.events = append(p.events, event)
		}
		if change := planChange(r); change != nil {
			p.plan.Apply(*change)
			p.events = append(p.events, planEvent(&p.plan))
		}
	}
	p.announce()
	return p.events
}

func (p *replay) announce() {
	if len(p.open) > 0 && !p.announced {
		p.events, p.announced = append(p.events, ToolCall{p.open[0].ID, p.open[0].Name, tool.Subject(p.open[0])}), true
	}
}
