package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agentd/agent/event"
	"agentd/agent/provider"
	"agentd/agent/session"
	"agentd/internal/text"
)

// A tally is what a run counts beside its session's state.
type tally struct {
	spentBefore float64       // in the ledger, by the runs that this one takes over
	firstTokens time.Duration // of all steps together
	mistakes    int           // replies in a row that misused a tool
	discarded   event.Discarded
}

// spending returns what this run alone has used.
func (r *Run) spending() event.Spending {
	ledger := r.model.Ledger
	used := ledger.Used()
	spending := event.Spending{
		Estimated: ledger.Estimated(),
		Usage:     event.Usage{PromptTokens: used.Prompt, CompletionTokens: used.Completion, CachedTokens: used.Cached, ReasoningTokens: used.Reasoning},
	}
	if spent := ledger.Spent(); spent != nil {
		spending.Cost = new(*spent - r.tally.spentBefore)
	} else {
		spending.Counted = ledger.Counted() - r.tally.spentBefore
	}
	return spending
}

// fullness returns how much of the context the history takes, with so many tokens that are about to join it.
func (r *Run) fullness(ctx context.Context, more int) *event.Fullness {
	used, _ := r.model.Room(ctx, &r.session.History)
	return &event.Fullness{Tokens: used + max(more, 0), Limit: r.model.Context(ctx)}
}

// unrecordedSpending returns a record if a call that left no reply has cost something. A
// crash must not make the session forget that.
func (r *Run) unrecordedSpending() []session.Record {
	now := r.spending()
	recorded := r.session.Run.Spending
	if now.Charged() == recorded.Charged() && now.Usage == recorded.Usage {
		return nil
	}
	return []session.Record{now}
}

// askForMoney returns nil if the run is granted as much again after the ledger's refusal, or if there was none.
func (r *Run) askForMoney(ctx context.Context, refusal error) error {
	budget := r.settings.Limits.Cost
	failure, refused := errors.AsType[*provider.Error](refusal)
	if !refused || failure.Daily || budget == 0 {
		return refusal
	}
	reached := &event.Ending{Stop: event.CostLimit, Detail: refusal.Error()}
	if err := r.mode.atLimit(ctx, r, reached, text.Budget(budget)+" more"); err != nil {
		return err
	}
	r.model.Ledger.Raise(budget)
	return nil
}

func (r *Run) priceWarning() event.Warning {
	return event.Warning{Text: fmt.Sprintf(
		"The price of %s is unknown, so the cost limit counts it at %s, unless the provider sends a bill. Set model.input_price and model.output_price; 0 if it is free.",
		r.settings.Model.Name, r.model.Ledger.Assumption())}
}
