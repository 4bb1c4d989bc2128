package tool

import (
	"strings"

	"agentd/internal/fault"
	"agentd/workspace/files"
)

var writeFile = Spec{
	Name:        "write_file",
	Description: "Create a file, or replace all of its text. To change a part, use edit_file.",
	Verb:        "Write",
	Kind:        Edits,
	Subject:     "path",
	New:         func(Kit) Action { return &writeAction{} },
}

type writeAction struct {
	changing
	Content string `json:"content"`
}

func (a *writeAction) Validate(env Env) (string, error) {
	if strings.HasSuffix(a.Path, "/") {
		return "", fault.New(fault.InvalidArgs, "%s names a folder. Give a file's path; its folders are made as needed", a.Path)
	}
	a.op = files.Write(a.Path, func(old string) (string, error) { return env.unmask(a.Content, old) })
	return env.Files.Name(a.Path), nil
}
