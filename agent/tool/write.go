package tool

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

var writeFile = Spec{
	Name:        "write_file",
	Description: "Create a file, or replace all of its text.",
	Appendix: func(kit Kit) string {
		if kit.Patches {
			return " To change a part, use apply_patch."
		}
		return " To change a part, use edit_file."
	},
	Verb:    "Write",
	Kind:    Edits,
	Subject: "path",
	New:     func(Kit) Action { return &writeAction{} },
}

type writeAction struct {
	changing
	Content document `json:"content"`
}

// A document is the text of a file. For a JSON file, models also send the value itself.
type document struct {
	Text    string
	IsValue bool
}

func (d *document) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &d.Text)
	}
	d.Text = string(data)
	d.IsValue = data[0] == '{' || data[0] == '['
	return nil
}

// MarshalJSON gives a hook the text, as the tool's schema has it.
func (d document) MarshalJSON() ([]byte, error) { return json.Marshal(d.Text) }

// textFor returns the text, with a value indented like the old text of its file.
func (d document) textFor(old string) string {
	if !d.IsValue {
		return d.Text
	}
	step := "  "
	if lines := text.Lines(old); len(lines) > 1 && strings.ContainsAny(lines[1][:1], " \t") {
		step = lines[1][:len(lines[1])-len(strings.TrimLeft(lines[1], " \t"))]
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(d.Text), "", step) // it was read as JSON
	return indented.String() + "\n"
}

func (a *writeAction) Validate(env Env) (string, error) {
	if strings.HasSuffix(a.Path, "/") {
		return "", fault.New(fault.InvalidArgs, "%s names a folder. Give a file's path; its folders are made as needed", a.Path)
	}
	if a.Content.IsValue && a.Content.Text[0] == '[' && !strings.Contains(path.Ext(a.Path), "json") {
		return "", fault.New(fault.InvalidArgs, "content must be one string, not a list of lines")
	}
	a.revision = revision{env: env, path: a.Path}
	a.op = files.Write(a.Path, func(old string) (string, error) {
		return a.revision.apply(old, func(shown string) (string, error) { return a.revision.replaceAll(shown, a.Content.textFor(old)) })
	})
	return env.Files.Name(a.Path), nil
}
