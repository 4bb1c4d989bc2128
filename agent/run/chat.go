package run

import (
	"context"
	"errors"
	"fmt"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
)

// chat is the mode of a plain run: it ends with the model's answer, and asks the user at a limit.
type chat struct {
	basic
	allowed int // steps, in all
}

func (*chat) open(r *Run, _ *event.Start, _ bool) ([]session.Record, error) {
	switch last := r.session.Run; {
	case last.Auto != nil:
		return []session.Record{note("The user is back, and this run is not autonomous: it has no plan tools.")}, nil
	case last.Kind == event.Planning:
		return []session.Record{note("Planning is over, and this run has no plan tools.")}, nil
	}
	return nil, nil
}

func (c *chat) beginTurn(r *Run) (int, error) { return c.allowed - r.session.Run.Steps, nil }

func (c *chat) endTurn(ctx context.Context, r *Run, ended error) (sequel, error) {
	if ended == nil {
		return r.endUnlessHeld(ctx)
	}
	if !errors.Is(ended, errOutOfSteps) {
		return end, ended
	}
	more := r.settings.Limits.Steps
	reached := &event.Ending{Stop: event.StepLimit, Detail: "the run reached its limit of " + text.Count(c.allowed, "step")}
	c.allowed += more
	return goOn, c.atLimit(ctx, r, reached, text.Count(more, "more step"))
}

func (*chat) atLimit(ctx context.Context, r *Run, reached *event.Ending, more string) error {
	reply, err := r.calls.Asker.Ask(ctx, event.Question{
		Kind:    event.LimitQuestion,
		Text:    fmt.Sprintf("Continue with %s? The agent has paused: %s.", more, reached.Detail),
		Choices: []string{event.ChoiceContinue, event.ChoiceSave},
	})
	switch {
	case err != nil:
		return err
	case reply.Choice == event.ChoiceContinue:
		return nil
	case reply.Choice == event.ChoiceSave:
		return event.ErrSaved
	}
	return reached
}
