package tool

import (
	"agentd/agent/policy"
	"agentd/workspace"
)

var deleteFile = tool{
	"delete_file",
	"Delete a file or an empty folder.",
	func() Action { return &deleteAction{} },
}

type deleteAction struct{ changing }

func (a *deleteAction) Validate(Env) (string, error) {
	a.op = workspace.Delete(a.Path)
	return a.Path, nil
}

func (a *deleteAction) Decide(p *policy.Policy) policy.Decision { return p.Edit(a.Path, true) }
