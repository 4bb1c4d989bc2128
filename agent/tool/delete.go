package tool

import (
	"agentd/agent/policy"
	"agentd/workspace/files"
)

var deleteFile = Spec{
	Name:        "delete_file",
	Description: "Delete a file or an empty folder.",
	Verb:        "Delete",
	Kind:        Deletes,
	Subject:     "path",
	New:         func(Kit) Action { return &deleteAction{} },
}

type deleteAction struct{ changing }

func (a *deleteAction) Validate(Env) (string, error) {
	a.op = files.Delete(a.Path)
	return a.Path, nil
}

func (a *deleteAction) Decide(p *policy.Policy) policy.Decision { return p.Edit(a.Path, true) }
