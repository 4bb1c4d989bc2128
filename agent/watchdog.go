package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/guard"
	"agentd/agent/guard/classify"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace"
)

// adviceMark starts the last line of a result that the guard has something to say about.
const adviceMark = "\nprogress_guard_warning: "

// restoreGuard returns the guard as a session's log leaves it.
func restoreGuard(limits guard.Limits, log []record) *guard.Guard {
	g := guard.New(limits)
	for _, r := range log {
		if result, ok := r.(resultRecord); ok && result.Observed != nil {
			g.Observe(*result.Observed)
		}
		tellGuard(g, r)
	}
	return g
}

// tellGuard passes on what a record means to the guard, other than a call's outcome.
func tellGuard(g *guard.Guard, r record) {
	switch r := r.(type) {
	case promptRecord, steerRecord:
		g.Reset()
	case resetRecord:
		if r.Reprieve {
			g.Reprieve()
		} else {
			g.Reset()
		}
	case noteRecord:
		if r.Seen != nil {
			g.Disturb()
		}
	}
}

// intent returns what the guard can know of a call before it runs.
func (r *Run) intent(j *job) guard.Observation {
	o := guard.Observation{
		Step: r.conversation.steps(), Tool: text.Brief(j.raw.Name, 80), Class: cmp.Or(j.call.Class, guard.Other),
		Call: guard.DigestOf(cmp.Or(j.call.Canonical, j.raw.Arguments)),
	}
	if j.call.Target != "" {
		o.Target = guard.DigestOf(j.call.Target)
	}
	return o
}

func (r *Run) check(j *job) guard.Verdict {
	if !r.settings.Guard.Enabled {
		return guard.Verdict{}
	}
	return r.guard.Check(r.intent(j))
}

// passGuard keeps a call that is past its limit from running.
func (r *Run) passGuard(ctx context.Context, j *job) (err error) {
	v := r.check(j)
	if v.Level == guard.Stuck {
		var choice string
		if choice, err = r.askStuck(ctx, j, v); choice == choiceContinue || choice == choiceSkip {
			return err
		}
	}
	if v.Level >= guard.Block {
		j.blocked = v
		j.refuse(fault.New(fault.Blocked, "this call was not run, since it keeps going in a circle. To try it again would halt the run"))
	}
	return err
}

// observe shows a finished call to the guard, and adds its advice to the result. An
// error means that the run does not go on from here.
func (r *Run) observe(ctx context.Context, j *job, result *resultRecord, deltas []workspace.Delta) (v guard.Verdict, err error) {
	if !r.settings.Guard.Enabled || j.skipped || result.Error == string(fault.Interrupted) {
		return v, nil
	}
	o := r.intent(j)
	for _, d := range deltas {
		// A check that writes its own log has changed nothing.
		if path, _, _ := d.Versions(); o.Class == guard.Validation && slices.Contains(j.call.Outputs, path) {
			continue
		}
		if d.Ignored || d.Git != nil || d.InGit != "" {
			continue // a failing test writes its coverage anew each time
		}
		if d.Covered() {
			o.Change ^= guard.ChangeDigest(d.Versions())
		} else if j.call.Script == "" {
			o.Change ^= o.Call
		}
	}
	o.Class = classify.Outcome(o.Class, o.Change != 0, j.done != nil)
	o.Result, o.Blocked, o.Failed = guard.ResultDigest(result.Text), j.blocked.Level > guard.Fine, j.err != nil || j.output.Status != 0
	o.Effect = j.call.Effect && !o.Failed
	if o.Error = !j.broke() && (j.err != nil || o.Failed && o.Class != guard.Exploration && j.output.Printed >= classify.LeastError); o.Error {
		o.Gist = guard.GistDigest(cmp.Or(j.call.Canonical, j.raw.Arguments))
	}
	if j.call.Sleeps && j.err == nil {
		o.Waited = classify.Wait(j.took)
	}
	result.Observed = &o

	if v = cmp.Or(r.guard.Observe(o), j.blocked); v.Level == guard.Fine {
		return v, nil
	}
	if v.New {
		r.explanation = r.interrogate(ctx, j, v, result.Text)
	}
	if v.Level == guard.Stuck && !o.Blocked {
		if _, err = r.askStuck(ctx, j, v); j.skipped {
			result.Text = j.output.Text + "\nThe call had been made already, and its result was:\n" + result.Text
			return v, err
		}
	}
	result.Text, result.Warning = strings.TrimSuffix(result.Text, "\n")+adviceMark+v.Advice(), v.Kind
	return v, err
}

func noticeOf(v guard.Verdict) Warning {
	if v.IsLoop() {
		return Warning{fmt.Sprintf("The agent is making no progress: it has %v. It has been told to change course.", v)}
	}
	return Warning{fmt.Sprintf("The agent may be making little progress: it has %v. It has been told to come to a point.", v)}
}

// askStuck lets the user decide about a loop that neither advice nor blocking has ended.
func (r *Run) askStuck(ctx context.Context, j *job, v guard.Verdict) (choice string, err error) {
	details := fmt.Sprintf("%s takes the conversation and the files back %s, to before the loop.", choiceRewind, text.Count(r.conversation.steps()-v.Since+1, "step"))
	if r.explanation != "" {
		details += "\nAsked why, the model said: " + r.explanation
	}
	choice, err = r.ask(ctx, j, Question{
		Kind:    stuckQuestion,
		Text:    fmt.Sprintf("The agent is stuck at `%s`.\nIt has %v.", strings.TrimSpace(text.Brief(j.raw.Name, 40)+" "+j.call.Subject), v),
		Details: details,
		Choices: []string{choiceContinue, choiceRewind, choiceSkip, choiceSave},
	})
	switch {
	case err != nil:
		return choice, err
	case choice == "":
		return choice, &ending{Stuck, fmt.Sprintf("the agent has %v", v)}
	case choice == choiceSave:
		return choice, errSaved
	case choice == choiceRewind:
		return choice, &rewind{v}
	case choice == choiceSkip:
		j.skip("it keeps going in a circle")
	}
	return choice, r.record(resetRecord{choice == choiceSkip})
}
