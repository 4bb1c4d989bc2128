package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/policy"
	"agentd/agent/tool/patch"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

var applyPatch = Spec{
	Name: "apply_patch",
	Description: "Change files, all or none. Give each hunk 3 lines of context:\n*** Begin Patch\n*** Update File: a.py\n@@ def f():\n context\n-old\n+new\n" +
		"*** Add File: b.py\n+line\n*** Delete File: c.py\n*** End Patch",
	Verb:     "Patch",
	Kind:     Edits,
	Unlisted: func(kit Kit) bool { return !kit.Patches },
	New:      func(Kit) Action { return &patchAction{} },
}

const maxPatchedFiles = 200

type patchAction struct {
	Patch string `json:"patch"`

	files []*patchedFile
	last  []files.Change // what Preview or Run has made of them
}

// A patchedFile is all that a patch does to one file.
type patchedFile struct {
	revision
	sections []patch.Section
	moveTo   string
	ops      []*files.Op // nil until they have been worked out
}

func (a *patchAction) Validate(env Env) (string, error) {
	sections, err := patch.Parse(a.Patch)
	if err != nil {
		return "", fault.New(fault.InvalidArgs, "%v", err)
	}
	if len(sections) > maxPatchedFiles {
		return "", fault.New(fault.TooLarge, "a patch can change %d files. Send it in parts", maxPatchedFiles)
	}
	var names []string
	for _, section := range sections {
		name := env.Files.Name(section.Path)
		i := slices.Index(names, name)
		if i < 0 {
			i = len(names)
			names = append(names, name)
			a.files = append(a.files, &patchedFile{revision: revision{path: section.Path}})
		}
		f := a.files[i]
		f.sections = append(f.sections, section)
		if section.MoveTo != "" && env.Files.Name(section.MoveTo) != name {
			f.moveTo = section.MoveTo
		}
	}
	for _, f := range a.files {
		if f.moveTo == "" {
			continue
		}
		name := env.Files.Name(f.moveTo)
		if slices.Contains(names, name) {
			return "", fault.New(fault.InvalidArgs, "the patch moves a file to %s, and names that again. Make the move in a patch of its own", name)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", "), nil
}

func (a *patchAction) describe(c *Call, _ Env) {
	if len(a.files) == 1 && a.files[0].moveTo == "" {
		c.Path = a.files[0].path
	}
}

func (a *patchAction) change() *files.Change {
	if len(a.last) != 1 {
		return nil
	}
	return &a.last[0]
}

// Decide needs all that each file would need by itself.
func (a *patchAction) Decide(p *policy.Policy) (all policy.Decision) {
	add := func(d policy.Decision) {
		all.Refusal = cmp.Or(all.Refusal, d.Refusal)
		all.Needs = append(all.Needs, d.Needs...)
		all.Opens = append(all.Opens, d.Opens...)
	}
	for _, f := range a.files {
		add(p.Edit(f.path, f.isDeleted()))
		if f.moveTo != "" {
			add(p.Edit(f.moveTo, false))
		}
	}
	return all
}

func (a *patchAction) Preview(env Env) (string, string, error) {
	ops, err := a.plan(env)
	if err != nil {
		return "", "", err
	}
	a.last = nil
	var diffs strings.Builder
	for _, op := range ops {
		change, err := env.Files.Preview(op)
		if err != nil {
			return "", "", err
		}
		a.last = append(a.last, change)
		diffs.WriteString(diff(change))
	}
	var names []string
	for _, change := range a.last {
		names = append(names, text.Uncapitalize(verbFor(change))+" "+change.Name)
	}
	return text.Capitalize(text.Brief(strings.Join(names, ", "), 1000)) + "?", diffs.String(), nil
}

func (a *patchAction) Run(ctx context.Context, env Env) (out Result, err error) {
	ops, err := a.plan(env)
	if err != nil {
		return out, err
	}
	newErrors := env.watchErrors(ctx, a.files[len(a.files)-1].path)
	if a.last, err = env.Files.ApplyAll(ctx, ops); err != nil {
		return out, err
	}
	changes := a.last
	for _, f := range a.files {
		change := changes[0]
		done := outcomeOf(change)
		out.Diff += diff(change)
		if f.moveTo != "" {
			source := changes[1]
			done = fmt.Sprintf("Moved %s to %s", source.Name, change.Name)
			out.Diff += diff(source)
			change.Before = source.Before
		}
		out.Text = text.Join("\n", out.Text, done)
		f.review(ctx, change, &out)
		changes = changes[len(f.ops):]
	}
	out.Text += newErrors()
	return out, nil
}

// plan works out the ops once, so that those which were previewed are the ones that are made.
func (a *patchAction) plan(env Env) ([]*files.Op, error) {
	var all []*files.Op
	for _, f := range a.files {
		if f.ops == nil {
			f.env = env
			var err error
			if f.ops, err = f.plan(); err != nil {
				return nil, err
			}
		}
		all = append(all, f.ops...)
	}
	return all, nil
}

func (f *patchedFile) isDeleted() bool { return f.sections[len(f.sections)-1].Action == patch.Delete }

func (f *patchedFile) plan() ([]*files.Op, error) {
	tree := f.env.Files
	switch first := f.sections[0].Action; {
	case f.isDeleted():
		f.moveTo = ""
		return []*files.Op{files.Delete(f.path)}, nil
	case f.moveTo != "":
		return tree.Move(f.path, f.moveTo, f.rewrite)
	case !slices.ContainsFunc(f.sections, func(s patch.Section) bool { return s.Action == patch.Add }):
		return []*files.Op{files.Rewrite(f.path, f.rewrite)}, nil
	case first == patch.Add && tree.LastSeen(tree.Path(f.path)) == "":
		// Models also add a file to replace it. This one they take to be new.
		if content, _ := tree.Peek(f.path); strings.TrimSpace(content) != "" {
			return nil, fault.New(fault.Stale, "nothing was changed: %s is there already, and you have not seen it. Read it first", tree.Name(f.path))
		}
	}
	return []*files.Op{files.Write(f.path, f.rewrite)}, nil
}

func (f *patchedFile) rewrite(content string) (string, error) {
	for _, section := range f.sections {
		var err error
		content, err = f.apply(content, func(shown string) (string, error) { return f.textAfter(section, shown) })
		if err != nil {
			return "", inPart(err, f.env.Files.Name(f.path))
		}
	}
	return content, nil
}

func (f *patchedFile) textAfter(section patch.Section, shown string) (string, error) {
	switch section.Action {
	case patch.Add:
		return f.replaceAll(shown, section.Text())
	case patch.Update:
		next, err := patch.Apply(shown, section.Hunks, func(line string) (string, error) { return f.env.unmask(line, shown) })
		if err != nil {
			return "", err
		}
		return next, f.checkWhole(shown, next)
	}
	return shown, nil // it is deleted only to be added again
}

func (*patchAction) fallback(string) string {
	return "Read the file again. Then give write_file the whole new text."
}
