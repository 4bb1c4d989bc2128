package call

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// A Finding is what one of agentd's own checks has shown.
type Finding struct {
	plan.Verdict // any doubt about a check that passes
	Outcome      plan.Outcome
	Subject      string
	Text         string
}

// Check runs a command that says whether work is done. kind is one of those that [tool.Check] takes.
func (e *Executor) Check(ctx context.Context, kind, command string) (Finding, error) {
	if err := e.confirmSandbox(); err != nil {
		return Finding{}, err
	}
	j := e.checkJob(kind, command)
	stopped := e.begin(ctx, j)
	unfinished := e.finishAll(ctx, []*job{j})
	finding := Finding{Verdict: j.output.Verdict, Outcome: tool.OutcomeOf(j.output, j.err), Subject: j.result.Subject, Text: j.result.Text}
	if finding.Doubt != "" {
		finding.Outcome = plan.Passed
	}
	return finding, cmp.Or(unfinished, stopped)
}

func (e *Executor) checkJob(kind, command string) *job {
	raw := message.Call{ID: "check-" + session.NewID(), Name: kind}
	j := e.newJob(raw, func() (tool.Call, error) { return tool.Check(kind, command, e.Env) })
	j.isCheck = true
	return j
}

// AdmitCheck returns why auto.check would be refused, so that a run which could never complete does not start.
func (e *Executor) AdmitCheck(command string) error {
	j := e.checkJob(tool.UsersCheck, command)
	remembered, err := e.Grants.Granted()
	if err != nil {
		return err
	}
	var why string
	switch needs := e.policy.Unmet(j.decision, remembered); {
	case j.err != nil:
		why = text.FirstSentence(j.err.Error())
	case len(needs) > 0 && !e.Asker.Attended():
		why = "it needs a yes because " + reasonsFor(needs) + ", and nobody can be asked"
	default:
		return nil
	}
	return fmt.Errorf("auto.check (`%s`) would be refused, so the run could never complete: %s. Change the check, the approval mode or the permissions", j.call.Subject, why)
}

// isRunOfCheck reports whether the model itself runs a task's check or the user's, just as agentd would.
func (e *Executor) isRunOfCheck(j *job) bool {
	command := j.call.Check
	if e.Env.Checks == nil || j.isCheck || command == "" {
		return false
	}
	auto := e.Session.Run.Auto
	isKnown := auto != nil && command == auto.Check || slices.ContainsFunc(e.Env.Plan.Tasks, func(t *plan.Task) bool { return t.Check == command })
	return isKnown && script.KeepStatus(command) == command
}

// runsCheck reports whether a call does nothing else than that.
func (e *Executor) runsCheck(j *job) bool {
	return j.isCheck || e.isRunOfCheck(j) || tool.Lookup(j.raw.Name).Kind == tool.Plans
}

// prepareChecks comes before a call of the model's. If that may be the first change of a task, the
// task's check is run first: it will verify the task only if it fails now.
func (e *Executor) prepareChecks(ctx context.Context, j *job) error {
	if e.Env.Checks == nil || j.settled || e.Session.HasSteering() {
		return nil
	}
	if e.isRunOfCheck(j) {
		e.Env.Checks.Look(ctx, e.Env)
	}
	if j.decision.ReadOnly || e.runsCheck(j) {
		return nil
	}
	for _, t := range e.Env.Plan.InHand() {
		if t.Check == "" || t.Before != "" {
			continue
		}
		finding, err := e.Check(ctx, tool.CheckAtStart, t.Check)
		if err != nil {
			return err
		}
		if err := e.Session.Append(session.PlanChange{Change: plan.Change{Task: t.ID, Before: finding.Outcome, Step: e.Session.Steps()}}); err != nil {
			return err
		}
	}
	return nil
}

// noteForChecks takes in a finished call, which may have outdated their results or be one itself.
// It returns the records for the tasks whose check the model has seen to fail.
func (e *Executor) noteForChecks(j *job, deltas []changes.Delta) (records []session.Record) {
	checks := e.Env.Checks
	switch {
	case checks == nil || !j.ran():
		return nil
	case e.runsCheck(j):
		checks.Wrote(e.Env, j.call.Script, deltas)
	case !j.decision.ReadOnly || j.call.Sleeps:
		checks.Forget()
		checks.Worked(deltas)
	}
	if !e.isRunOfCheck(j) {
		return nil
	}
	checks.Keep(e.Env, j.call.Check, j.output)
	for _, t := range e.Env.Plan.Tasks {
		if t.Check == j.call.Check && t.Open() && !t.CheckFailed && j.output.ExitedBadly() {
			records = append(records, session.PlanChange{Change: plan.Change{Task: t.ID, CheckFailed: true}})
		}
	}
	return records
}

// checkedBy returns what a finished call says of the work, if it is a check that ran to its end and saw all of the work.
func (e *Executor) checkedBy(j *job) *session.Checked {
	if !j.call.Verifies || j.output.ExitCode == nil || j.output.CutOff || e.Env.OwnEdits(j.output.OnlyDisk) != "" {
		return nil
	}
	return &session.Checked{Command: guard.DigestOf(cmp.Or(j.call.Command, j.call.Script)), Failed: j.output.ExitedBadly()}
}
