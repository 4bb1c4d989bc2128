package run

import (
	"context"
	"slices"

	"agentd/agent/event"
	"agentd/agent/provider"
	"agentd/agent/session"
)

// step asks the model once, and records its reply.
func (r *Run) step(ctx context.Context) (provider.Reply, error) {
	if err := ctx.Err(); err != nil {
		return provider.Reply{}, err
	}
	if err := r.catchUp(); err != nil {
		return provider.Reply{}, err
	}
	r.session.Emit(event.Step{Number: r.session.Run.Steps + 1})
	stream := r.newStream()
	reply, err := r.completeSoundly(ctx, stream)
	if err != nil {
		stream.breakOff(ctx)
		return reply, err
	}
	r.tally.firstTokens += reply.FirstToken

	// The calls run as the model wrote them. All else goes on without its secrets.
	reply.Message = r.withoutSignedSecrets(reply.Map(r.redactWords))
	spending := r.spending()
	spending.Context = r.fullness(ctx, reply.Usage.Completion-reply.Usage.Reasoning)
	records := append(stream.finish(reply.Message), session.Reply{
		Message:    reply.Map(r.redactArguments),
		Usage:      reply.Usage,
		FirstToken: reply.FirstToken.Seconds(),
		Spending:   spending,
	})
	if r.model.Ledger.Spent() == nil && r.unpriced() {
		records = append(records, r.priceWarning())
	}
	return reply, r.session.Append(records...)
}

// catchUp records what has happened since the last step, for the model to know.
func (r *Run) catchUp() error {
	stop, err := r.session.Drain()
	if err != nil {
		return err
	}
	if stop {
		return context.Canceled
	}
	if err := r.session.Append(slices.Concat(r.offerServerTools(), r.serverInstructions(), r.instructions.local(r.session), r.mode.beforeStep(r))...); err != nil {
		return err
	}
	return r.tellOfFiles()
}

// complete calls the model. It compacts the history when that is too long, and asks the
// user when the budget does not allow the call.
func (r *Run) complete(ctx context.Context, stream *stream) (provider.Reply, error) {
	const mostOverflows = 4
	overflows := 0
	for {
		reply, err := r.attempt(ctx, stream.observer())
		switch stop, detail := stopFor(err); provider.Kind(stop) {
		case provider.Overflow:
			overflows++
			if overflows > mostOverflows || overflows > 1 && r.isIrreducible() {
				advice := ". Even compacted, the prompt does not fit: give a shorter task, or choose a model with a larger context"
				return reply, &event.Ending{Stop: event.Provider, Detail: detail + advice}
			}
			stream.void()
			r.model.Learn(ctx, &r.session.History, err)
		case provider.CostLimit:
			if err := r.askForMoney(ctx, err); err != nil {
				return reply, err
			}
		default:
			return reply, err
		}
	}
}

// isIrreducible reports whether the history is a bare first prompt, of which a further compaction could take nothing.
func (r *Run) isIrreducible() bool {
	said := r.session.Said
	return r.session.Steps() == 0 && len(said) == 1 && len(said[0].Parts) == 1
}

func (r *Run) attempt(ctx context.Context, observer provider.Observer) (provider.Reply, error) {
	briefing := func(most int) string { return r.mode.briefing(r, most) }
	if err := r.session.MakeRoom(ctx, session.Summariser{Model: r.model, Observer: observer, Briefing: briefing}); err != nil {
		return provider.Reply{}, err
	}
	return r.model.Complete(ctx, &r.session.History, observer)
}
