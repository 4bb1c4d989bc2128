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

	revision revision // unused by a deletion
	detail   string   // ends the first line of the result of an edit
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
	return fmt.Sprintf("%s %s?", verbFor(change), change.Name), diff(change), err
}

func verbFor(change files.Change) string {
	switch {
	case change.Created:
		return "Create"
	case change.Deleted:
		return "Delete"
	}
	return "Edit"
}

func (a *changing) Run(ctx context.Context, env Env) (Result, error) {
	newErrors := env.watchErrors(ctx, a.Path)
	change, err := env.Files.Apply(ctx, a.op)
	if err != nil {
		return Result{}, err
	}
	a.last = &change
	out := Result{Text: outcomeOf(change), Diff: diff(change)}
	if isIdle(change) {
		a.revision.review(ctx, change, &out)
		return out, nil
	}
	out.Text += a.detail
	a.revision.review(ctx, change, &out)
	out.Text += newErrors()
	return out, nil
}

// isIdle reports whether a change has left its file as it was.
func isIdle(change files.Change) bool {
	return !change.Created && !change.Deleted && change.Before == change.After && change.Reformatted == ""
}

func outcomeOf(change files.Change) string {
	switch {
	case change.Created:
		return "Created " + change.Name
	case change.Deleted:
		return "Deleted " + change.Name
	case isIdle(change):
		return change.Name + " has this text already; nothing changed"
	}
	return "Edited " + change.Name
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
		shown := text.Opening(d, most)
		return fmt.Sprintf("%s\n[%d more bytes of the diff are not shown]\n", shown, len(d)-len(shown))
	}
	return d
}
