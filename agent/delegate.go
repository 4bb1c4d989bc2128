package agent

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"

	"agentd/agent/config"
	"agentd/agent/guard"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
)

//go:embed prompts/delegate.txt
var delegatePrompt string

const delegateSteps = 30

// delegate runs an investigation in a helper: a run of its own that is not stored, with the
// ledger, the boundary and the stop of this one. Meanwhile this run's goroutine waits.
func (r *Run) delegate(ctx context.Context, task string) (tool.Output, error) {
	settings := *r.settings
	settings.Approval = config.ReadOnly
	h := &Run{
		id: r.id, nonce: r.nonce, settings: &settings, finder: r.finder, parent: r, ws: r.ws, store: r.store, env: r.env,
		guard: guard.New(settings.Guard.Limits()), breakers: r.breakers, limiter: r.limiter, allowedSteps: delegateSteps, warnOfPrice: r.warnOfPrice,
		visits: visits{barren: r.visits.barren},
	}
	// What the helper reads, the agent has not seen.
	h.env.Files, h.env.Tools, h.env.Processes = r.ws.View(r.env.Files.Dir(), r.rules, nil), r.env.Tools.ForDelegate(), nil
	defer h.env.Files.Close()
	h.policy, h.model = newPolicy(&settings, h.env.Files), r.model.WithTools(h.env.Tools.Definitions())
	system, _ := r.systemPrompt(delegatePrompt)
	h.absorb([]record{Start{Workspace: r.env.Files.Dir()}, systemRecord{system}, promptRecord{Prompt: Prompt{Text: task}}})

	before := r.model.Ledger.Spent()
	report, err := h.turn(ctx)
	if stop, _ := stopFor(err); stop == Stuck || errors.Is(err, errTurnOver) {
		h.absorb(append(h.conversation.interrupted(), noteRecord{Text: "[agentd] Stop here, and call no tool. Report what you have found so far."}))
		reply, failure := h.step(ctx)
		report, err = "The investigation was cut short.\n"+reply.Text, failure
	}
	out := tool.Output{Text: fmt.Sprintf("%s\n[%s]", report, text.Count(h.steps, "step")), Cost: *cmp.Or(r.model.Ledger.Spent(), new(0.0)) - *cmp.Or(before, new(0.0))}
	if err != nil && ctx.Err() == nil {
		err = fault.New(fault.Failed, "the investigation ended early: %v. Go on without it", err)
	}
	return out, err
}

// emit passes an event to the door. Of a helper's, that needs only those about money and waiting.
func (r *Run) emit(event Event) {
	if r.parent == nil {
		r.events.add(event)
		return
	}
	switch e := event.(type) {
	case Retry:
		r.parent.emit(Countdown(e)) // none of the text that the door has is void
	case Spending, Countdown:
		r.parent.emit(event)
	}
}
