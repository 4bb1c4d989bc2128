package tool

import (
	"context"
	"fmt"

	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

// A changing is the part of an [Action] that the tools which change one file
// share. Their Validate sets op.
type changing struct {
	Path string `json:"path"`
	op   *files.Op
	last *files.Change // what Preview or Run has made of the file

	detail func() string // ends the first line of the result, if set
}

func (a *changing) describe(c *Call, _ Env) { c.Path = a.Path }

func (a *changing) change() *files.Change { return a.last }

// Change returns what the call's preview or its run has made of its one file, or nil.
func (c Call) Change() *files.Change {
	if a, ok := c.Action.(interface{ change() *files.Change }); ok {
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

func (a *changing) Run(ctx context.Context, env Env) (Result, error) {
	newErrors := env.watchErrors(ctx, a.Path)
	change, err := env.Files.Apply(ctx, a.op)
	if err != nil {
		return Result{}, err
	}
	a.last = &change
	out := Result{Text: "Edited " + change.Name, Diff: diff(change)}
	switch {
	case change.Created:
		out.Text = "Created " + change.Name
	case change.Deleted:
		out.Text = "Deleted " + change.Name
	case change.Before == change.After && change.Reformatted == "":
		out.Text = change.Name + " has this text already; nothing changed"
		return out, nil
	case a.detail != nil:
		out.Text += a.detail()
	}
	out.Text += reformatting(change) + newErrors()
	return out, nil
}

// reformatting tells the model what the editor has made of its text, since its next edit must match that.
func reformatting(change files.Change) string {
	const most = 3000
	switch {
	case change.Reformatted == "":
		return ""
	case len(change.Reformatted) > most:
		return "\nThe editor reformatted the file to save it. Read it again before you edit it."
	}
	return "\nThe editor reformatted the file to save it:\n" + text.Fence("diff", change.Reformatted)
}

// unmask returns what the model wrote for a file, with each of the file's secrets where the
// model was shown a mark for it. Otherwise to rewrite such a file would lose them.
func (env Env) unmask(written, file string) (string, error) {
	restored, stray := env.Secrets.Restore(written, file)
	if stray != "" {
		return "", errMark(stray)
	}
	return restored, nil
}

func errMark(mark string) error {
	return fault.New(fault.InvalidArgs, "%s only stands for a secret that you are not shown, so nothing was done. Have the code read the secret from where it is, or ask the user to put it in", mark)
}

func diff(change files.Change) string {
	const most = 256 << 10
	d := text.Unified(change.Name, change.Before, change.After)
	if len(d) > most {
		return fmt.Sprintf("%s\n[%d more bytes of the diff are not shown]\n", text.Head(d, most), len(d)-most)
	}
	return d
}
