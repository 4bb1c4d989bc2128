package tool

import (
	"context"
	"fmt"
	"strings"

	"agentd/agent/tool/draft"
	"agentd/agent/tool/grammar"
	"agentd/agent/tool/notebook"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

// A revision turns what the model has written for one file into that file's next text. It is where
// the tools that change text share their care not to damage any.
type revision struct {
	env  Env
	path string

	unnumbered bool   // line numbers were taken out of what the model wrote
	shrinkage  string // what to say if most of the file has gone
}

// apply returns a file's content after a change to the text that the model was shown of it.
func (r *revision) apply(content string, change func(shown string) (string, error)) (string, error) {
	if notebook.Is(r.path) {
		if book, err := notebook.Parse(content); err == nil {
			return book.Edit(change)
		}
	}
	return change(content)
}

// replaceAll returns written as it is to take the place of all that was shown.
func (r *revision) replaceAll(shown, written string) (string, error) {
	restored, err := r.env.unmask(written, shown)
	if err != nil {
		return "", err
	}
	bare, err := draft.Unnumber(r.path, shown, restored)
	if err != nil {
		return "", errNumbered(err)
	}
	r.unnumbered = r.unnumbered || bare != restored
	if err := r.checkWhole(shown, bare); err != nil {
		return "", err
	}
	r.shrinkage = shrinkage(shown, bare)
	return bare, errPlaceholder(draft.Gap(r.path, shown, bare))
}

// shrinkage says that a file has lost most of its lines, or is "". The model may not have seen them all.
func shrinkage(before, after string) string {
	const fewest = 20
	had := strings.Count(before, "\n")
	has := strings.Count(after, "\n")
	if had-has < max(fewest, has) {
		return ""
	}
	return fmt.Sprintf("\nIt had %d lines, and now has %d.", had, has)
}

// replace returns shown with old replaced, and in how many places.
func (r *revision) replace(shown, old, repl string, all bool) (next string, places int, err error) {
	old, _ = r.env.Secrets.Restore(old, shown)
	if repl, err = r.env.unmask(repl, shown); err != nil {
		return "", 0, err
	}
	old, bare, err := draft.UnnumberEdit(r.path, shown, old, repl)
	if err != nil {
		return "", 0, errNumbered(err)
	}
	r.unnumbered = r.unnumbered || bare != repl
	if next, places, err = text.Replace(shown, old, bare, all); err != nil {
		return "", 0, err
	}
	return next, places, r.checkWhole(shown, next)
}

func errNumbered(err error) error {
	return fault.New(fault.InvalidArgs, "nothing was changed: %v. Send it without them", err)
}

// checkWhole refuses a text in which a remark stands for lines that the model meant to keep.
func (r *revision) checkWhole(before, after string) error {
	return errPlaceholder(draft.Placeholder(r.path, before, after))
}

func errPlaceholder(line string, lost int) error {
	if line == "" {
		return nil
	}
	return fault.New(fault.InvalidArgs, "nothing was changed: %q would be written as it is, in place of %s of the file. "+
		"Edit only the parts that change, or write all of the text. If you do mean that line, first delete the others, and then add it",
		text.Brief(line, 120), text.Count(lost, "line"))
}

// review adds to a result what the model must know of a change that has been made.
func (r *revision) review(ctx context.Context, change files.Change, out *Result) {
	if r.unnumbered {
		out.Text += "\nread_file's line numbers, such as 12|, were left out. If you do mean them, write them with a command."
	}
	out.Text += r.shrinkage + reformatting(change)
	if change.Deleted || isIdle(change) {
		return
	}
	mistake := grammar.Broken(ctx, change.Name, change.Before, change.After, r.env.Files.Installed)
	if mistake == nil {
		return
	}
	reason := text.Brief(r.env.Secrets.Conceal(mistake.Err.Error()), 300) // a parser may quote the file
	sentence := fmt.Sprintf("%s is now not valid %s: %s", change.Name, mistake.Language, reason)
	out.Text += "\n" + sentence
	out.Invalid = append(out.Invalid, sentence)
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

// inPart says of an error which part of a call it is about.
func inPart(err error, part string) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.KindOf(err), "nothing was changed, because of %s: %s", part, strings.TrimPrefix(err.Error(), "nothing was changed: "))
}
