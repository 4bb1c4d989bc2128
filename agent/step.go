package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/agent/provider"
	"agentd/internal/text"
)

// catchUp records what has happened since the last step, for the model to know.
func (r *Run) catchUp() error {
	if r.parent == nil {
		if err := r.drain(); err != nil {
			return err
		}
	}
	records := append(r.offerTools(), r.localInstructions()...)
	if r.pilot != nil {
		records = append(records, r.pilot.watchCost()...)
	}
	if changed := r.env.Files.Changed(); len(changed) > 0 {
		note := "[agentd] Someone else has changed these files since you saw them. Read them again before you rely on them: " + text.Brief(strings.Join(changed, ", "), 4000)
		records = append(records, noteRecord{Text: note, Seen: r.env.Files.Seen()})
	}
	return r.record(records...)
}

// step asks the model once, and records its reply.
func (r *Run) step(ctx context.Context) (provider.Reply, error) {
	if err := cmp.Or(r.catchUp(), ctx.Err()); err != nil {
		return provider.Reply{}, err
	}
	r.emit(Step{r.steps + 1})
	reply, err := r.complete(ctx)
	if err != nil {
		return reply, err
	}
	r.steps, r.firstTokens = r.steps+1, r.firstTokens+reply.FirstToken
	reply.Text = r.redact(reply.Text)
	records := []record{replyRecord{
		Text: reply.Text, Calls: r.redactCalls(reply.Calls), Reasoning: r.redact(reply.Reasoning), Thoughts: reply.Thoughts,
		Origin: reply.Origin, Variant: reply.Variant, Usage: reply.Usage, Cost: reply.Cost, FirstToken: reply.FirstToken.Seconds(),
	}}
	if reply.Truncated && len(reply.Calls) == 0 {
		records = append(records, Warning{"The answer was cut off by the output limit: model.max_output_tokens, or what was left of the context or the budget."})
	}
	if r.model.Ledger.Spent() == nil && r.warnOfPrice() {
		records = append(records, Warning{r.priceWarning()})
	}
	if err = r.record(records...); r.parent == nil {
		r.processes.meet(&r.conversation)
	}
	r.emit(r.spending())
	return reply, err
}

func (r *Run) priceWarning() string {
	return "The price of " + r.settings.Model.Name + " is unknown, so the cost limit cannot hold. Set model.input_price and model.output_price; 0 if it is free."
}

func (r *Run) spending() Spending {
	s := Spending{Cost: r.model.Ledger.Spent()}
	s.Usage.add(r.model.Ledger.Used())
	return s
}

func (r *Run) redactCalls(calls []provider.Call) []provider.Call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Arguments = r.redact(calls[i].Arguments)
	}
	return calls
}

// complete calls the model. It compacts the history when that is too long, and asks the
// user when the budget does not allow the call.
func (r *Run) complete(ctx context.Context) (provider.Reply, error) {
	const mostOverflows = 4
	var reason string
	observer := provider.Observer{
		Text: func(delta string) { r.emit(Text{delta}) },
		Retry: func(why string, wait time.Duration) {
			reason = why
			r.emit(Retry{reason, wait.Seconds()})
		},
		Countdown: func(left time.Duration) { r.emit(Countdown{reason, left.Seconds()}) },
	}
	history := &r.conversation.history
	for overflows := 0; ; {
		var reply provider.Reply
		err := r.makeRoom(ctx, observer)
		if err == nil {
			reply, err = r.model.Complete(ctx, history, observer)
		}
		switch stop, detail := stopFor(err); stop {
		case Stop(provider.Overflow):
			// Without a step, the first compaction has done all that can be done.
			if overflows++; overflows > mostOverflows || overflows > 1 && r.conversation.steps() == 0 {
				return reply, &ending{Stop(provider.Provider), detail + ". Even compacted, the prompt does not fit: give a shorter task, or choose a model with a larger context"}
			}
			r.model.Learn(ctx, history, err)
		case CostLimit:
			if err := r.askForMoney(ctx, err); err != nil {
				return reply, err
			}
		default:
			return reply, err
		}
	}
}

// askForMoney returns nil if the user allows as much again after the ledger's refusal.
func (r *Run) askForMoney(ctx context.Context, refusal error) error {
	budget := r.settings.Limits.Cost
	if refusal == nil || budget == 0 {
		return refusal
	}
	err := r.askToGoOn(ctx, &ending{CostLimit, refusal.Error()}, fmt.Sprintf("$%.2f more", budget))
	if err == nil {
		r.model.Ledger.Raise(budget)
	}
	return err
}
