package tool

import (
	"cmp"
	"context"

	"agentd/agent/tool/outline"
)

var repoMap = Spec{
	Name:        "repo_map",
	Description: "List the most important source files with their symbols, exported first. Start here in a project that you do not know.",
	Verb:        "Map",
	Kind:        Searches,
	Subject:     "path",
	ReadOnly:    true,
	ForHelper:   true,
	New:         func(Kit) Action { return &mapAction{} },
}

const mapBudget = 12 << 10

type mapAction struct {
	Path string `json:"path,omitzero" doc:"a folder or a file"`
}

func (a *mapAction) Validate(env Env) (string, error) {
	return env.Files.Name(cmp.Or(a.Path, ".")), nil
}

func (a *mapAction) Run(ctx context.Context, env Env) (Result, error) {
	m := outline.Map{Conceal: env.Secrets.Conceal}
	complete, err := env.Files.Sources(ctx, a.Path, outline.Priority, m.Add)
	return Result{Text: m.Render(mapBudget, complete)}, err
}

func (*mapAction) describe(c *Call, _ Env) { c.explores(c.Subject) }
