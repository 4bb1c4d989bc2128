package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/agent/tool/original"
	"agentd/internal/text"
)

const maxFailedAudits = 3

// An audit decides whether work that the model calls done is so: every check runs again.
type audit struct {
	isCurrent bool          // it has been made, and no turn has come since
	users     *call.Finding // the last of auto.check
	abandoned []*plan.Task  // those that were given up with a check that fails

	toldOfTests bool     // the model has heard that a check passes only with its changes to the tests
	excuses     []string // its answers while that was so
}

func (a *audit) beginTurn() { a.isCurrent = false }

// passed reports whether auto.check has, on the files as they are.
func (a *audit) passed() bool {
	return a.isCurrent && a.users != nil && a.users.Outcome == plan.Passed && a.users.Doubt == ""
}

// run returns the records that take a failure to the model, or why the run ends unverified, or neither.
func (a *audit) run(ctx context.Context, r *Run, usersCheck string) ([]session.Record, error) {
	tasks := &r.session.Plan
	a.toldOfTests = a.toldOfTests || slices.ContainsFunc(tasks.All(), func(t *plan.Task) bool { return t.Doubt.IsAboutTests() })
	found, err := a.checkTasks(ctx, r)
	if err != nil {
		return nil, err
	}
	if usersCheck != "" {
		finding, err := r.calls.Check(ctx, tool.UsersCheck, usersCheck)
		if err != nil {
			return nil, err
		}
		a.users = &finding
		found = slices.Insert(found, 0, problem{finding, fmt.Sprintf("auto.check (`%s`)", finding.Subject)})
	}
	a.isCurrent = true

	if a.users != nil && a.users.Doubt == plan.Unsaved { // which the model can do nothing about
		return nil, unverified("%s saw the disk, and not the agent's unsaved edits to %s. Save them, and resume", found[0].what, a.users.Evidence)
	}
	failed := slices.DeleteFunc(slices.Clone(found), func(p problem) bool { return p.Outcome == plan.Passed })
	if len(failed) > 0 {
		return sendBack(r, failed)
	}
	if i := slices.IndexFunc(found, func(p problem) bool { return p.Doubt.IsAboutTests() }); i >= 0 {
		if records, err := a.judgeAlteredTests(r, found[i]); records != nil || err != nil {
			return records, err
		}
	}
	switch {
	case len(a.abandoned) > 0:
		return nil, unverified("task %d was given up, and its check still fails", a.abandoned[0].ID)
	case !slices.ContainsFunc(tasks.All(), func(t *plan.Task) bool { return t.Status == plan.Done }):
		return nil, unverified("no task was done")
	}
	return nil, nil
}

// A problem is a finding, and the name of its check in a sentence.
type problem struct {
	call.Finding
	what string
}

// checkTasks runs the checks of the tasks that are done, which later work may have broken, and records the verdicts.
// It also runs those that failed and were given up: another task may have done the job.
func (a *audit) checkTasks(ctx context.Context, r *Run) ([]problem, error) {
	var found []problem
	a.abandoned = nil
	findings := map[string]call.Finding{}
	listed := map[string]bool{} // the checks that are among those found
	for _, t := range r.session.Plan.All() {
		if t.Check == "" || t.Status != plan.Done && !t.CheckFailed {
			continue
		}
		finding, isKnown := findings[t.Check]
		if !isKnown {
			var err error
			if finding, err = r.calls.Check(ctx, tool.CheckAgain, t.Check); err != nil {
				return nil, err
			}
			findings[t.Check] = finding
		}
		if t.Status != plan.Done {
			if finding.Outcome != plan.Passed || finding.Doubt != "" {
				a.abandoned = append(a.abandoned, t)
			}
			continue
		}
		if !listed[t.Check] {
			listed[t.Check] = true
			found = append(found, problem{finding, fmt.Sprintf("the check of task %d (`%s`)", t.ID, finding.Subject)})
		}
		verdict := finding.Given(t.Before)
		if finding.Outcome != plan.Passed {
			verdict = plan.Verdict{Doubt: plan.Broken, Evidence: original.Failures(finding.Text)}
		}
		if verdict.Verified == t.Verified && verdict.Doubt == t.Doubt && verdict.Evidence == t.Evidence {
			continue
		}
		if err := r.session.Append(session.PlanChange{Change: r.session.Plan.Judge(t, verdict)}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// sendBack has the model mend what has failed, unless it has had its tries.
func sendBack(r *Run, failed []problem) ([]session.Record, error) {
	const mostShown = 3
	if err := r.session.Append(session.Refuted{}); err != nil {
		return nil, err
	}
	if failures := r.session.Run.FailedChecks; failures >= maxFailedAudits {
		return nil, unverified("%s still fails after %d tries", failed[0].what, failures)
	}
	var b strings.Builder
	for i, p := range failed {
		fmt.Fprintf(&b, "\n%s fails.", text.Capitalize(p.what))
		if i < mostShown {
			b.WriteString("\n" + text.Fence("", p.Text))
		}
	}
	return []session.Record{note("The job is not done. Fix the cause, not the check, and then sum up again.%s", &b)}, nil
}

// judgeAlteredTests gives the model one chance to put the tests back or to say why not. Only
// the user's check keeps a run from completing for that: a task is just not verified.
func (a *audit) judgeAlteredTests(r *Run, p problem) ([]session.Record, error) {
	a.excuses = append(a.excuses, r.answer)
	if !a.toldOfTests {
		a.toldOfTests = true
		told := note("%s does not count.\n%s\n%s", text.Capitalize(p.what), text.Fence("", p.Text), tool.AboutAlteredTests)
		return []session.Record{session.Refuted{}, told}, nil
	}
	if a.users == nil {
		return nil, nil
	}
	names := text.Brief(strings.Join(p.Altered, ", "), 150)
	switch p.Doubt {
	case plan.Patched:
		return nil, unverified("%s ran with installed files that were changed by hand: %s", p.what, names)
	case plan.NotCompared:
		return nil, unverified("%s could not be run with the tests and the check as they were", p.what)
	}
	return nil, unverified("%s fails with the tests and the check as they were, and so without the changes to %s", p.what, names)
}

func unverified(format string, args ...any) error {
	return &event.Ending{Stop: event.Unverified, Detail: fmt.Sprintf(format, args...)}
}
