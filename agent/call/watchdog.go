package call

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/session"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// A watchdog keeps the guard in step with a session.
type watchdog struct {
	guard       *guard.Guard
	state       *session.State
	seen        guard.Seen // since the run began, the user spoke or the history was cut
	spent       float64    // by the session, at the last observation
	heard       int        // of the state's signals
	explanation string     // the model's, of the present episode
}

// An Incident is a call that the guard objects to.
type Incident struct {
	guard.Verdict
	Call   message.Call
	Result string
	Diff   string
}

// Rewind is the error with which a step ends when the user wants a loop taken back.
type Rewind struct{ guard.Verdict }

func (*Rewind) Error() string { return "the user chose to rewind" }

func newWatchdog(limits guard.Limits, state *session.State) *watchdog {
	w := &watchdog{guard: guard.New(limits), state: state, seen: guard.Seen{}, spent: state.Spending().Charged(), heard: len(state.Signals)}
	for _, signal := range state.Signals {
		if signal.Observed != nil {
			w.guard.Observe(*signal.Observed)
		}
		w.hear(signal)
	}
	return w
}

// current returns the guard, once it has heard the new signals. The calls among them it
// has observed already, since its verdict is part of their records.
func (w *watchdog) current() *guard.Guard {
	for _, signal := range w.state.Signals[w.heard:] {
		w.hear(signal)
	}
	w.heard = len(w.state.Signals)
	return w.guard
}

func (w *watchdog) hear(signal session.Signal) {
	switch {
	case signal.Reset:
		w.guard.Reset()
		clear(w.seen)
	case signal.Forget:
		clear(w.seen)
	case signal.Reprieve:
		w.guard.Reprieve()
	case signal.Disturb:
		w.guard.Disturb()
	}
}

// guards reports whether the guard judges a call. It watches the model, which has no say in a check.
func (e *Executor) guards(j *job) bool { return e.Settings.Guard.Enabled && !j.isCheck }

// foresee returns the guard's verdict on a call that has not run.
func (e *Executor) foresee(j *job) guard.Verdict {
	if !e.guards(j) {
		return guard.Verdict{}
	}
	return e.watchdog.current().Check(e.intentOf(j))
}

// passGuard keeps a call that is past its limit from running.
func (e *Executor) passGuard(ctx context.Context, j *job) (err error) {
	v := e.foresee(j)
	if v.Level == guard.Stuck {
		var choice string
		choice, err = e.askStuck(ctx, j, v)
		if choice == event.ChoiceContinue || choice == event.ChoiceSkip {
			return err
		}
	}
	if v.Level >= guard.Block {
		j.blocked = v
		j.refuse(fault.New(fault.Blocked, "this call was not run, since it keeps going in a circle. To try it again would halt the run"))
	}
	return err
}

// observe shows a finished call to the guard, and adds its advice to the outcome. An error
// means that the run does not go on from here.
func (e *Executor) observe(ctx context.Context, j *job, outcome *session.Outcome, deltas []changes.Delta) (v guard.Verdict, err error) {
	if !e.guards(j) || j.skipped || outcome.Error == string(fault.Interrupted) {
		return v, nil
	}
	g := e.watchdog.current()
	o := e.observationOf(j, deltas)
	outcome.Observed = &o
	v = g.Observe(o)
	v = cmp.Or(v, j.blocked)
	if v.Level == guard.Fine {
		return v, nil
	}
	if v.New {
		e.watchdog.explanation = e.Explain(ctx, Incident{Verdict: v, Call: j.raw, Result: outcome.Text, Diff: j.output.Diff})
	}
	if v.Level == guard.Stuck && !o.Blocked {
		_, err = e.askStuck(ctx, j, v)
	}
	if j.skipped {
		outcome.Text = j.output.Text + "\nThe call had been made already, and its result was:\n" + outcome.Text
		return v, err
	}
	outcome.Text = strings.TrimSuffix(outcome.Text, "\n") + event.AdviceMark + v.Advice()
	outcome.Warning = string(v.Kind)
	return v, err
}

// warningOf tells the user of a loop.
func warningOf(v guard.Verdict, j *job) event.Warning {
	return event.Warning{Text: fmt.Sprintf("The agent is making no progress at `%s`: it has %v. It has been told to change course.", j.title(), v)}
}

// askStuck lets the user decide about a loop that neither advice nor blocking has ended.
func (e *Executor) askStuck(ctx context.Context, j *job, v guard.Verdict) (choice string, err error) {
	steps := text.Count(e.Session.Steps()-v.Since+1, "step")
	details := fmt.Sprintf("%s takes the conversation and the files back %s, to before the loop.", event.ChoiceRewind, steps)
	if e.watchdog.explanation != "" {
		details += "\nAsked why, the model said: " + e.watchdog.explanation
	}
	reply, err := e.ask(ctx, j, event.Question{
		Kind:    event.StuckQuestion,
		Text:    fmt.Sprintf("The agent is stuck at `%s`.\nIt has %v.", j.title(), v),
		Details: details,
		Choices: []string{event.ChoiceContinue, event.ChoiceRewind, event.ChoiceSkip, event.ChoiceSave},
	})
	if err != nil {
		return reply.Choice, err
	}
	switch reply.Choice {
	case "":
		return reply.Choice, &event.Ending{Stop: event.Stuck, Detail: fmt.Sprintf("the agent has %v", v)}
	case event.ChoiceSave:
		return reply.Choice, event.ErrSaved
	case event.ChoiceRewind:
		return reply.Choice, &Rewind{v}
	case event.ChoiceSkip:
		j.skip("it keeps going in a circle")
	}
	return reply.Choice, e.Session.Append(session.Reset{Reprieve: j.skipped})
}
