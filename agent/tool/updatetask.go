package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/plan"
	"agentd/agent/policy"
	"agentd/agent/tool/original"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

var updateTask = Spec{
	Name:        "update_task",
	Description: "Set a task's status. For done, its check is run first, and must pass.",
	Verb:        "Task",
	Kind:        Plans,
	Subject:     "id",
	Offered:     whilePlanning,
	New:         func(Kit) Action { return &updateTaskAction{} },
}

type updateTaskAction struct {
	ID     int    `json:"id"`
	Status string `json:"status" doc:"pending, in_progress, done or skipped"`
	Result string `json:"result,omitzero" doc:"what came of it, or why it is skipped"`

	check *Call // if the task is to be done, and has one
}

func (a *updateTaskAction) Validate(env Env) (string, error) {
	a.Status = strings.ToLower(strings.TrimSpace(a.Status))
	a.Result = text.Head(a.Result, maxPlanText)
	if !slices.Contains([]plan.Status{plan.Pending, plan.InProgress, plan.Done, plan.Skipped}, plan.Status(a.Status)) {
		return "", fault.New(fault.InvalidArgs, "status must be pending, in_progress, done or skipped")
	}
	subject := fmt.Sprint(a.ID, " ", text.Spaced(a.Status))
	if t := env.Plan.Find(a.ID); t != nil && t.Check != "" && plan.Status(a.Status) == plan.Done && env.Checks != nil {
		check, err := Check(CheckAgain, t.Check, env)
		a.check = &check
		return subject + ", if this passes: " + t.Check, err
	}
	return subject, nil
}

func (a *updateTaskAction) describe(c *Call, _ Env) {
	c.Alone = true
	if a.check != nil {
		c.Script = a.check.Script
		c.Circuits = a.check.Circuits
		c.Nature = a.check.Nature
		c.Outputs = a.check.Outputs
		c.Verifies = a.check.Verifies
	}
}

func (a *updateTaskAction) Decide(p *policy.Policy) policy.Decision {
	if a.check != nil {
		return a.check.Decide(p)
	}
	return policy.Decision{ReadOnly: true}
}

func (a *updateTaskAction) Preview(env Env) (string, string, error) {
	if a.check != nil {
		return a.check.Preview(env)
	}
	return "Change the plan?", "", nil
}

func (a *updateTaskAction) Run(ctx context.Context, env Env) (out Result, err error) {
	t, err := findTask(env.Plan, a.ID)
	if err != nil {
		return out, err
	}
	change := plan.Change{Task: a.ID, Status: plan.Status(a.Status), Result: a.Result}
	if env.Checks == nil && (change.Status == plan.Done || change.Status == plan.InProgress) {
		return out, fault.New(fault.Denied, "the user has not started the plan, so no task can be %s. Give your answer", a.Status)
	}
	parts := env.Plan.Below(t)
	if i := slices.IndexFunc(parts, (*plan.Task).Open); i >= 0 && change.Status == plan.Done {
		return out, fault.New(fault.InvalidArgs, "task %d has an open part, task %d. Finish or skip that first", a.ID, parts[i].ID)
	}
	verdict := ""
	if a.check != nil {
		if out, err = a.check.Run(ctx, env); ctx.Err() != nil {
			return out, err
		}
		if err != nil || out.ExitedBadly() && out.Verdict.Doubt == "" {
			return failedCheck(t, out, err)
		}
		change.Before = a.before(ctx, env, t)
		change.Verdict = out.Verdict.Given(change.Before)
		verdict = describeVerdict(change.Verdict, out.Text)
	}
	out.Text = fmt.Sprintf("Task %d is %s.%s", a.ID, a.Status, verdict)
	out.Plan = &change
	return out, nil
}

// before returns how a task's check goes without its changes.
func (a *updateTaskAction) before(ctx context.Context, env Env, t *plan.Task) plan.Outcome {
	check := a.check.Action.(*checkAction)
	sharesCheck := func(other *plan.Task) bool { return other != t && other.Status == plan.Done && other.Check == t.Check }
	switch {
	case t.Before == plan.Passed && t.Step > 0:
		// The task may have brought the test that fails without the rest of it.
		code, hasTests := original.WithoutTests(changes.Net(env.Checks.Work.Since(t.Step)))
		if hasTests && check.without(ctx, env, code) == plan.Failed {
			return plan.Failed
		}
		return t.Before
	case t.Before != "":
		return t.Before
	case slices.ContainsFunc(env.Plan.All(), sharesCheck):
		return plan.Passed
	}
	// Its changes were made with those of another task, or before there was a plan.
	return check.without(ctx, env, changes.Net(env.Checks.Work.Since(0)))
}

// AboutAlteredTests is what the model is to do when a check passes only with its own changes to the tests.
const AboutAlteredTests = "Put those files back, and fix the code. If the user's task does need them changed, leave them and say why in your summary."

func describeVerdict(v plan.Verdict, output string) string {
	switch {
	case v.Verified:
		return " Its check passed."
	case v.Doubt == plan.Unsaved:
		return " Its check passed, but saw the disk and not your unsaved edits to " + v.Evidence + ", so it is not verified. Say so in your summary."
	case v.Doubt.IsAboutTests():
		return " It is not verified, because of its check. " + output + "\n" + AboutAlteredTests
	}
	return " It is not verified: " + v.Doubt.Words() + "."
}

// failedCheck counts an attempt, and opens the task again if it was done.
func failedCheck(t *plan.Task, out Result, cause error) (Result, error) {
	out.Plan = &plan.Change{Task: t.ID, Status: plan.InProgress, Failed: true, CheckFailed: true}
	if cause == nil && t.Before == "" {
		out.Plan.Before = OutcomeOf(out, nil) // what has not been done by now is the task's change
	}
	if cause != nil {
		out.Text += "\n" + fault.Result(cause)
	}
	advice := "Fix the cause, and mark it done again."
	if t.Attempts+1 >= plan.Patience {
		advice = t.Revision()
	}
	return out, fault.New(fault.CheckFailed, "task %d is not done, since its check failed: `%s`. %s", t.ID, text.Brief(t.Check, 200), advice)
}
