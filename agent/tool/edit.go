package tool

import (
	"agentd/internal/text"
	"agentd/workspace/files"
)

var editFile = Spec{
	Name:        "edit_file",
	Description: "Replace old with new in a file. old must be copied exactly and stand in one place only.",
	Verb:        "Edit",
	Kind:        Edits,
	Subject:     "path",
	New:         func(Kit) Action { return &editAction{} },
}

type editAction struct {
	changing
	Old string `json:"old" doc:"the text that is there now"`
	New string `json:"new" doc:"the text to put in its place"`
	All bool   `json:"replace_all,omitzero" doc:"replace every match"`

	replaced int
}

func (a *editAction) Validate(env Env) (string, error) {
	a.op = files.Rewrite(a.Path, func(content string) (next string, err error) {
		old, _ := env.Secrets.Restore(a.Old, content)
		replacement, err := env.unmask(a.New, content)
		if err != nil {
			return "", err
		}
		next, a.replaced, err = text.Replace(content, old, replacement, a.All)
		return next, err
	})
	if a.All {
		a.detail = func() string { return " in " + text.Count(a.replaced, "place") }
	}
	return env.Files.Name(a.Path), nil
}

func (a *editAction) fallback(string) string {
	return useInstead("read_file", map[string]string{"path": a.Path}) + " Then give write_file the whole new text."
}
