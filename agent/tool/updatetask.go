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
	if t := env.Plan.Find(a.ID); t != nil && t.Check != "" && plan.Status(a.Status) == plan.Done {
		check, err := Check(t.Check, env)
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
	parts := env.Plan.Below(t)
	if i := slices.IndexFunc(parts, (*plan.Task).Open); i >= 0 && change.Status == plan.Done {
		return out, fault.New(fault.InvalidArgs, "task %d has an open part, task %d. Finish or skip that first", a.ID, parts[i].ID)
	}
	verdict := ""
	if a.check != nil {
		if out, err = a.check.Run(ctx, env); ctx.Err() != nil {
			return out, err
		}
		if err != nil || out.ExitedBadly() {
			return failedCheck(t, out, err)
		}
		if unseen := env.OwnEdits(out.OnlyDisk); unseen != "" {
			verdict = " Its check passed, but saw the disk and not your unsaved edits to " + unseen + ", so it is not verified. Say so in your summary."
		} else {
			verdict = " Its check passed."
			change.Verified = true
		}
	}
	out.Text = fmt.Sprintf("Task %d is %s.%s", a.ID, a.Status, verdict)
	out.Plan = &change
	return out, nil
}

// failedCheck counts an attempt, and opens the task again if it was done.
func failedCheck(t *plan.Task, out Result, cause error) (Result, error) {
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
