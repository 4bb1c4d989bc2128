package run

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/question"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
)

//go:embed prompts/delegate.txt
var delegatePrompt string

const helperSteps = 30

// helper is the mode of an investigation for another run. When it gets nowhere or runs out
// of steps, it has one more in which to report.
type helper struct {
	basic
	cutShort bool
}

func (h *helper) beginTurn(*Run) (int, error) {
	if h.cutShort {
		return 1, nil
	}
	return helperSteps, nil
}

func (h *helper) endTurn(_ context.Context, r *Run, ended error) (sequel, error) {
	if stop, _ := stopFor(ended); stop != event.Stuck && !errors.Is(ended, errOutOfSteps) {
		return end, ended
	}
	if h.cutShort {
		return end, nil
	}
	h.cutShort = true
	records := append(call.Interrupted(r.session.State), note("Stop here, and call no tool. Report what you have found so far."))
	return goOn, r.session.Append(records...)
}

// delegate runs an investigation in a helper: a read-only run whose session is not stored,
// with the ledger, the boundary and the stop of this one. Meanwhile this run waits.
func (r *Run) delegate(ctx context.Context, task string) (tool.Result, error) {
	mode := &helper{}
	h := r.newHelper(mode)
	defer h.checkout().Close()

	system, _ := h.instructions.system(delegatePrompt) // the user has had the warnings
	err := h.session.Append(
		event.Start{Session: r.session.ID, Workspace: r.checkout().Project.Path},
		session.System{Text: r.session.Redact(system)},
		session.Prompt{Prompt: event.Prompt{Text: task}},
	)
	if err != nil {
		return tool.Result{}, err
	}
	report, err := h.loop(ctx)
	if mode.cutShort {
		report = "The investigation was cut short.\n" + report
	}
	if err != nil && ctx.Err() == nil {
		err = fault.New(fault.Failed, "the investigation ended early: %v. Go on without it", err)
	}
	return tool.Result{Text: fmt.Sprintf("%s\n[%s]", report, text.Count(h.session.Run.Steps, "step"))}, err
}

func (r *Run) newHelper(mode Mode) *Run {
	options := r.calls.Options
	options.Session = r.session.Scratch(r.hearHelper)
	options.Strictness = call.NewStrictness(options.Session, config.ReadOnly) // which no switch can make stricter
	options.Asker = question.NewAsker(options.Session, false)
	options.Env.Checkout = r.reopen() // what the helper reads, the agent has not seen
	options.Env.Processes = nil
	options.Env.Checks = nil

	h := &Run{
		session:      options.Session,
		settings:     r.settings,
		mode:         mode,
		model:        r.model,
		instructions: newInstructions(options.Env.Checkout, r.instructions.userDir),
		tally:        tally{spentBefore: r.tally.spentBefore},
		unpriced:     func() bool { return false },
	}
	h.connect(options, r.calls.Tools.ForHelper())
	h.calls.ShareLimits(r.calls)
	return h
}

// hearHelper passes on those events of a helper's that are about money and waiting.
func (r *Run) hearHelper(e event.Event) {
	switch e := e.(type) {
	case event.Retry:
		r.session.Emit(event.Countdown(e)) // none of the text that the door has is void
	case event.Countdown:
		r.session.Emit(e)
	case event.Spending: // of the ledger that the two share
		e.Context = nil        // which is the helper's own
		_ = r.session.Write(e) // if the store has failed, the run finds out at its next record
		r.session.Emit(e)
	}
}
