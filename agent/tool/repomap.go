package tool

import (
	"cmp"
	"context"

	"agentd/agent/policy"
	"agentd/agent/tool/outline"
)

var repoMap = tool{
	"repo_map",
	"List the most important source files with their top-level symbols. Start here in a project that you do not know.",
	func() Action { return &mapAction{} },
}

const mapBudget = 12 << 10

type mapAction struct {
	Path string `json:"path,omitzero" doc:"a folder or a file"`
}

func (a *mapAction) Validate(env Env) (string, error) {
	return env.Files.Name(cmp.Or(a.Path, ".")), nil
}

func (a *mapAction) Decide(*policy.Policy) policy.Decision { return policy.Decision{ReadOnly: true} }

func (a *mapAction) Preview(Env) (string, string, error) { return "Map the source files?", "", nil }

func (a *mapAction) Run(ctx context.Context, env Env) (Output, error) {
	var m outline.Map
	complete, err := env.Files.Sources(ctx, a.Path, outline.Priority, m.Add)
	return Output{Text: m.Render(mapBudget, complete)}, err
}

func (*mapAction) describe(c *Call, _ Env) { c.explores(c.Subject) }
