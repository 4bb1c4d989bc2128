package run

import (
	"context"

	"agentd/agent/event"
	"agentd/agent/session"
)

// compacting is the mode of a run that takes no step, and only summarises the conversation.
type compacting struct {
	basic
	wish string // what the user wants kept
}

func (*compacting) open(_ *Run, start *event.Start, _ bool) ([]session.Record, error) {
	start.Kind = event.Compacting
	return nil, nil
}

func (*compacting) beginTurn(*Run) (int, error) { return 0, nil }

func (c *compacting) endTurn(ctx context.Context, r *Run, _ error) (sequel, error) {
	r.session.Emit(event.Step{Number: 1})
	briefing := func(most int) string { return planBriefing(r, most) }
	if err := r.session.Summarise(ctx, session.Summariser{Model: r.model, Observer: r.newStream().observer(), Briefing: briefing, Wish: c.wish}); err != nil {
		return endNow, err
	}
	spending := r.spending()
	spending.Context = r.fullness(ctx, 0)
	return endNow, r.session.Append(spending)
}

func (*compacting) close(_ *Run, result *event.Result) []event.Event {
	result.Evidence = nil // it would be that of the turn before
	return nil
}
