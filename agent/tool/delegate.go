package tool

import (
	"context"
	"slices"

	"agentd/agent/policy"
)

var delegate = tool{
	"delegate",
	"Have a helper with a fresh context investigate something broad, read-only, and return its report.",
	func() Action { return &delegateAction{} },
}

// ForDelegate returns the tools of the set that a helper gets.
func (s Set) ForDelegate() Set {
	wanted := []string{"read_file", "list_directory", "stat_file", "grep_files", "repo_map", "ast_grep", "bash", "find_definition", "find_references", "load_skill"}
	return Set{slices.DeleteFunc(slices.Clone(s.tools), func(t tool) bool { return !slices.Contains(wanted, t.name) })}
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

func (*delegateAction) Decide(*policy.Policy) policy.Decision { return policy.Decision{ReadOnly: true} }

func (a *delegateAction) Preview(Env) (string, string, error) {
	return "Start an investigation?", "", nil
}

func (a *delegateAction) Run(ctx context.Context, env Env) (Output, error) {
	return env.Delegate(ctx, a.Task)
}
