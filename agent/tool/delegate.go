package tool

import (
	"context"
)

var delegate = Spec{
	Name:        "delegate",
	Description: "Have a helper with a fresh context investigate something broad, read-only, and return its report.",
	Verb:        "Investigate",
	Kind:        Thinks,
	Subject:     "task",
	ReadOnly:    true,
	New:         func(Kit) Action { return &delegateAction{} },
}

type delegateAction struct {
	Task string `json:"task"`
}

func (a *delegateAction) Validate(Env) (string, error) {
	return a.Task, checkText("task", &a.Task, MaxText)
}

// describe has it run alone, since the ledger is for one goroutine at a time.
func (a *delegateAction) describe(c *Call, _ Env) {
	c.Alone = true
	c.explores(a.Task)
}

func (a *delegateAction) Run(ctx context.Context, env Env) (Result, error) {
	return env.Delegate(ctx, a.Task)
}
