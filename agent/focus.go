package agent

import (
	"fmt"
	"strings"

	"agentd/agent/message"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/files"
)

const (
	maxSelection   = 24 << 10
	maxDiagnostics = 30
)

// A Focus is the code that a prompt refers to.
type Focus struct {
	Path        string // absolute; empty for a document that has no file
	Language    string
	First, Last int    // lines, from 1
	Text        string // of the selection
	Cursor      int    // if nothing is selected, the cursor's line; Text is then what is around it
	Selected    bool   // the user picked Text out; it is not just the whole document
	Diagnostics []Diagnostic

	// Image is the content of an image file, or one that was pasted. Of the rest only Path counts then.
	Image []byte
}

// A Diagnostic is a problem that the editor shows.
type Diagnostic struct {
	Line    int // from 1
	Message string
}

// about names the focus in a few words.
func (f *Focus) about(tree *files.Tree) string {
	name := "an unnamed document"
	if f.Path != "" {
		name = tree.Name(f.Path)
	}
	switch {
	case f.Cursor > 0:
		return fmt.Sprintf("%s:%d", name, f.Cursor)
	case f.Last > f.First:
		return fmt.Sprintf("%s:%d-%d", name, f.First, f.Last)
	}
	return fmt.Sprintf("%s:%d", name, f.First)
}

// describe returns the focus as the model reads it. A closed file stays closed
// unless the user selected its text, which is their yes.
func (f *Focus) describe(tree *files.Tree) string {
	var b strings.Builder
	refusal := fault.KindOf(tree.CheckRead(f.Path))
	shown := text.LF(f.Text)
	if len(shown) > maxSelection {
		shown = text.Head(shown, maxSelection) + "\n[Cut here. Read the file for the rest]"
	}
	switch {
	case refusal == fault.Protected, refusal == fault.Denied && !f.Selected:
		fmt.Fprintf(&b, "\nThe user is at %s, whose text is not shown.\n", f.about(tree))
	case f.Cursor > 0:
		fmt.Fprintf(&b, "\nThe user's cursor is at %s. These are lines %d-%d:\n%s\n", f.about(tree), f.First, f.Last, text.Fence(f.Language, shown))
	default:
		fmt.Fprintf(&b, "\nThe user has selected %s:\n%s\n", f.about(tree), text.Fence(f.Language, shown))
	}
	if f.Path == "" || refusal == fault.OutsideWorkspace {
		b.WriteString("That document is not in the workspace, so no tool can read or change it. Put any new code for it in your answer.\n")
	}
	if len(f.Diagnostics) > 0 {
		b.WriteString("The editor reports there:\n")
	}
	for _, d := range f.Diagnostics[:min(len(f.Diagnostics), maxDiagnostics)] {
		fmt.Fprintf(&b, "- line %d: %s\n", d.Line, text.Brief(d.Message, 1000))
	}
	return b.String()
}

// attach returns the code that a message refers to: its names, and a part for each as the model reads it.
func (l *launch) attach(foci []Focus) (about string, parts message.Parts) {
	var names []string
	for _, focus := range foci {
		l.secrets.Add(files.SecretsInOutput(focus.Text)...)
		names = append(names, focus.about(l.checkout.Files))
		parts = append(parts, message.Text{Text: "\n" + l.session.Redact(focus.describe(l.checkout.Files))})
	}
	return strings.Join(names, ", "), parts
}
