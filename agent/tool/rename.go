package tool

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/agent/policy"
	"agentd/agent/tool/language"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

var renameSymbol = Spec{
	Name:        "rename_symbol",
	Description: "Rename a symbol everywhere, through the editor's language server.",
	Verb:        "Rename",
	Kind:        Edits,
	Subject:     "symbol",
	Offered:     withLanguages,
	New:         func(Kit) Action { return &renameAction{} },
}

type renameAction struct {
	symbol
	Name string `json:"new_name"`

	rewrites []language.Rewrite // nil until they have been worked out
}

func (a *renameAction) Validate(env Env) (string, error) {
	subject, err := a.symbol.Validate(env)
	return subject + " to " + a.Name, cmp.Or(err, checkText("new_name", &a.Name, maxTitle))
}

func (a *renameAction) describe(c *Call, _ Env) { c.Path = a.Path }

func (a *renameAction) Decide(p *policy.Policy) policy.Decision { return p.Rename(a.Path) }

// prepare asks for the rename once, so that what is made is what the user saw. It
// refuses the whole if one of its files may not be written.
func (a *renameAction) prepare(ctx context.Context, env Env) error {
	if a.rewrites != nil {
		return nil
	}
	at, err := a.cursor(env)
	if err != nil {
		return err
	}
	rewrites, err := env.Languages.Rename(ctx, at, a.Name, env.Files.Peek)
	if err != nil {
		return unanswered(err)
	} else if len(rewrites) == 0 {
		return fault.New(fault.NoMatch, "the language server found nothing to rename. Use grep_files, and edit the files yourself")
	}
	for _, r := range rewrites {
		if err := env.Files.CheckWrite(r.Path); err != nil {
			return fault.New(fault.KindOf(err), "nothing was renamed: %v", err)
		} else if _, needsYes := env.Commands.StartupNeed(r.Path); needsYes {
			return fault.New(fault.Denied, "nothing was renamed, since %s is run outside the sandbox, and changes only with a yes. Edit the files yourself", env.Files.Name(r.Path))
		} else if a.residue(r.Before) != a.residue(r.After) {
			return fault.New(fault.Stale, "nothing was renamed: the language server would change more than the name in %s, so its copy of that file may be old. Use grep_files, and edit the files yourself", env.Files.Name(r.Path))
		}
	}
	a.rewrites = rewrites
	return nil
}

// residue returns what a rename must leave as it is: all but the two names, spacing, and
// what joins the names in {old: new} or "old as new".
func (a *renameAction) residue(content string) string {
	long, short := a.Symbol[strings.LastIndexAny(a.Symbol, ".:")+1:], a.Name
	if len(long) < len(short) {
		long, short = short, long
	}
	for _, part := range []string{long, short, ":", "as"} {
		content = strings.ReplaceAll(content, part, "")
	}
	return strings.Join(strings.Fields(content), "")
}

func (a *renameAction) Preview(env Env) (string, string, error) {
	err := a.prepare(context.Background(), env)
	var diffs strings.Builder
	for _, r := range a.rewrites {
		diffs.WriteString(diff(files.Change{Name: env.Files.Name(r.Path), Before: r.Before, After: r.After}))
	}
	return fmt.Sprintf("Rename %s to %s, in %s?", a.Symbol, a.Name, text.Count(len(a.rewrites), "file")), diffs.String(), err
}

func (a *renameAction) Run(ctx context.Context, env Env) (out Result, err error) {
	if err := a.prepare(ctx, env); err != nil {
		return out, err
	}
	// No errors are asked for: the servers would report those of a rename that is half made.
	var done []string
	for _, r := range a.rewrites {
		change, failed := env.Files.Apply(ctx, files.Rewrite(r.Path, func(now string) (string, error) {
			if merged, ok := text.Merge(r.Before, now, r.After); ok {
				return merged, nil
			}
			return "", fault.New(fault.Stale, "the user has changed the same lines of %s meanwhile. Finish the rename there with an edit", env.Files.Name(r.Path))
		}))
		if err = cmp.Or(err, failed); failed == nil {
			done, out.Diff = append(done, change.Name), out.Diff+diff(change)
		}
	}
	out.Text = fmt.Sprintf("Renamed %s to %s in %d of %s: %s", a.Symbol, a.Name, len(done), text.Count(len(a.rewrites), "file"), strings.Join(done, ", "))
	return out, err
}
