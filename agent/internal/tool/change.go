package tool

import (
	"context"
	"fmt"
	"strings"

	"agentd/agent/internal/model"
	"agentd/agent/internal/policy"
	"agentd/internal/text"
	"agentd/workspace"
)

// A changing is the part of an [Action] that the tools which change one file
// share. Their Validate sets op.
type changing struct {
	Path string `json:"path"`
	op   *workspace.Op
	last *workspace.Change // what Preview or Run has made of the file

	detail func() string // ends the first line of the result, if set
}

func (a *changing) describe(c *Call, _ Env) { c.Path = a.Path }

func (a *changing) change() *workspace.Change { return a.last }

// Change returns what the call's preview or its run has made of its one file, or nil.
func (c Call) Change() *workspace.Change {
	if a, ok := c.Action.(interface{ change() *workspace.Change }); ok {
		return a.change()
	}
	return nil
}

func (a *changing) Decide(p *policy.Policy) policy.Decision { return p.Edit(a.Path, false) }

func (a *changing) Preview(env Env) (string, string, error) {
	change, err := env.Files.Preview(a.op)
	a.last = &change
	verb := "Edit"
	if change.Created {
		verb = "Create"
	} else if change.Deleted {
		verb = "Delete"
	}
	return fmt.Sprintf("%s %s?", verb, change.Name), diff(change), err
}

func (a *changing) Run(ctx context.Context, env Env) (Output, error) {
	newErrors := env.watchErrors(ctx, a.Path)
	change, err := env.Files.Apply(ctx, a.op)
	if err != nil {
		return Output{}, err
	}
	a.last = &change
	out := Output{Text: "Edited " + change.Name, Diff: diff(change)}
	switch {
	case change.Created:
		out.Text = "Created " + change.Name
	case change.Deleted:
		out.Text = "Deleted " + change.Name
	case change.Before == change.After:
		out.Text = change.Name + " has this text already; nothing changed"
		return out, nil
	case a.detail != nil:
		out.Text += a.detail()
	}
	out.Text += newErrors()
	return out, nil
}

// unmask returns what the model wrote for a file, with the key where the model was
// shown a mark for it. Otherwise to rewrite such a file would lose the key.
func (env Env) unmask(written, file string) string {
	if model.Redact(file, env.Key) == file {
		return written
	}
	return strings.ReplaceAll(written, model.KeyMark, env.Key)
}

func diff(change workspace.Change) string {
	const most = 256 << 10
	d := text.Unified(change.Name, change.Before, change.After)
	if len(d) > most {
		return fmt.Sprintf("%s\n[%d more bytes of the diff are not shown]\n", text.Head(d, most), len(d)-most)
	}
	return d
}
