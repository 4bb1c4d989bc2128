package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/plan"
	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// checkTimeout is longer than a command's, since a check is often the whole test suite.
const checkTimeout = 30 * 60 // seconds

// Check returns the call that runs a check. It is a command like any other.
func Check(command string, env Env) (Call, error) {
	action := &bashAction{Command: command}
	call, err := validated(bash.name, action, env)
	action.Timeout = checkTimeout
	return call, err
}

type updateTaskAction struct {
	planning
	ID     int    `json:"id"`
	Status string `json:"status" doc:"pending, in_progress, done or skipped"`
	Result string `json:"result,omitzero" doc:"what came of it, or why it is skipped"`

	check *Call // if the task is to be done, and has one
}

func (a *updateTaskAction) Validate(env Env) (string, error) {
	a.Status, a.Result = strings.ToLower(strings.TrimSpace(a.Status)), text.Head(a.Result, maxPlanText)
	if !slices.Contains([]plan.Status{plan.Pending, plan.InProgress, plan.Done, plan.Skipped}, plan.Status(a.Status)) {
		return "", fault.New(fault.InvalidArgs, "status must be pending, in_progress, done or skipped")
	}
	subject := fmt.Sprint(a.ID, " ", a.Status)
	if t := env.Plan.Find(a.ID); t != nil && t.Check != "" && plan.Status(a.Status) == plan.Done {
		check, err := Check(t.Check, env)
		a.check = &check
		return subject + ", if this passes: " + t.Check, err
	}
	return subject, nil
}

func (a *updateTaskAction) describe(c *Call, _ Env) {
	if c.Alone = true; a.check != nil {
		c.Script, c.Circuits, c.Class, c.Outputs = a.check.Script, a.check.Circuits, a.check.Class, a.check.Outputs
	}
}

func (a *updateTaskAction) Decide(p *policy.Policy) policy.Decision {
	if a.check != nil {
		return a.check.Decide(p)
	}
	return a.planning.Decide(p)
}

func (a *updateTaskAction) Preview(env Env) (string, string, error) {
	if a.check != nil {
		return a.check.Preview(env)
	}
	return a.planning.Preview(env)
}

func (a *updateTaskAction) Run(ctx context.Context, env Env) (out Output, err error) {
	t, err := findTask(env.Plan, a.ID)
	if err != nil {
		return out, err
	}
	change := plan.Change{Task: a.ID, Status: plan.Status(a.Status), Result: a.Result}
	parts := env.Plan.Below(t)
	if i := slices.IndexFunc(parts, (*plan.Task).Open); i >= 0 && change.Status == plan.Done {
		return out, fault.New(fault.InvalidArgs, "task %d has an open part, task %d. Finish or skip that first", a.ID, parts[i].ID)
	}
	verdict := ""
	if a.check != nil {
		if out, err = a.check.Run(ctx, env); ctx.Err() != nil {
			return out, err
		}
		if err != nil || out.Status != 0 {
			return failedCheck(t, out, err)
		}
		if unseen := env.OwnEdits(out.Unsaved); unseen != "" {
			verdict = " Its check passed, but saw the disk and not your unsaved edits to " + unseen + ", so it is not verified. Say so in your summary."
		} else {
			verdict, change.Verified = " Its check passed.", true
		}
	}
	out.Text, out.Plan = fmt.Sprintf("Task %d is %s.%s", a.ID, a.Status, verdict), &change
	return out, nil
}

// failedCheck counts an attempt, and opens the task again if it was done.
func failedCheck(t *plan.Task, out Output, cause error) (Output, error) {
	out.Plan = &plan.Change{Task: t.ID, Status: plan.InProgress, Failed: true}
	if cause != nil {
		out.Text += "\n" + fault.Result(cause)
	}
	advice := "Fix the cause, and mark it done again."
	if t.Attempts+1 >= plan.Patience {
		advice = t.Revision()
	}
	return out, fault.New(fault.CheckFailed, "task %d is not done, since its check failed: `%s`. %s", t.ID, text.Brief(t.Check, 200), advice)
}
