package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"agentd/agent/message"
	"agentd/internal/fault"
	"agentd/internal/picture"
	"agentd/internal/text"
	"agentd/workspace/files"
)

const (
	maxSelection   = 24 << 10
	maxDiagnostics = 30
	unnamedImage   = "the pasted image"
)

// A Focus is the code that a prompt refers to.
type Focus struct {
	Path        string // absolute; empty for a document that has no file
	Name        string // of a text that is no document, such as a command's output
	Language    string
	First, Last int    // lines, from 1
	Text        string // of the selection
	Cursor      int    // if nothing is selected, the cursor's line; Text is then what is around it
	Selected    bool   // the user picked Text out; it is not just the whole document
	Diagnostics []Diagnostic

	// Whole is set for a file that the user has attached. Its Text is not cut as a selection's is.
	Whole bool

	// Image is the content of an image file, or one that was pasted. Of the rest only Path counts
	// then, which may also be a bare name.
	Image []byte

	images  []message.Image // what TakeIn has made of Image
	caption string
}

func (f *Focus) isImage() bool { return f.Image != nil }

// TakeIn checks and scales the image, if the focus is one. A run does that as it starts, so
// this is for a door that can refuse an image before there is a message.
func (f *Focus) TakeIn() (err error) {
	if !f.isImage() || f.images != nil {
		return nil
	}
	if picture.IsSVG(f.Image) && len(f.Image) <= maxPrompt {
		drawing := string(f.Image)
		*f = Focus{Path: f.Path, Language: "svg", Text: drawing, Whole: true, First: 1, Last: len(text.Lines(drawing))}
		return nil
	}
	name := unnamedImage
	if f.Path != "" {
		name = text.Brief(filepath.Base(f.Path), 200)
	}
	f.images, f.caption, err = message.NewImages(name, f.Image)
	return err
}

// A Diagnostic is a problem that the editor shows.
type Diagnostic struct {
	Line    int // from 1
	Message string
}

func (f *Focus) name(tree *files.Tree) string {
	switch {
	case f.Path != "":
		return tree.Name(f.Path)
	case f.isImage():
		return unnamedImage
	}
	return cmp.Or(f.Name, "an unnamed document")
}

// about names the focus in a few words.
func (f *Focus) about(tree *files.Tree) string {
	name := f.name(tree)
	switch {
	case f.isImage() && f.Path == "":
		return "pasted (image)"
	case f.isImage():
		return name + " (image)"
	case f.Cursor > 0:
		return fmt.Sprintf("%s:%d", name, f.Cursor)
	case f.Last > f.First:
		return fmt.Sprintf("%s:%d-%d", name, f.First, f.Last)
	}
	return fmt.Sprintf("%s:%d", name, f.First)
}

// isClosed reports whether the content is kept from the model. A secret file stays closed
// unless the user selected its text, which is their yes.
func (f *Focus) isClosed(tree *files.Tree) bool {
	if f.Path == "" {
		return false
	}
	refusal := fault.KindOf(tree.CheckShown(f.Path))
	return refusal == fault.Protected || refusal == fault.Denied && (f.isImage() || !f.Selected)
}

// describe returns the focus as the model reads it. An image follows these words.
func (f *Focus) describe(tree *files.Tree) string {
	switch {
	case !f.isImage():
		return f.describeText(tree)
	case f.isClosed(tree):
		return fmt.Sprintf("\nThe user has attached %s, which is closed to you.\n", f.name(tree))
	}
	return fmt.Sprintf("\nThe user has attached %s (%s):\n", f.name(tree), f.caption)
}

func (f *Focus) describeText(tree *files.Tree) string {
	var b strings.Builder
	shown := text.LF(f.Text)
	if len(shown) > maxSelection && !f.Whole {
		shown = text.Head(shown, maxSelection) + "\n[Cut here. Read the file for the rest]"
	}
	switch {
	case f.isClosed(tree):
		fmt.Fprintf(&b, "\nThe user is at %s, whose text is not shown.\n", f.about(tree))
	case f.Whole:
		fmt.Fprintf(&b, "\nThe user has attached %s:\n%s\n", f.name(tree), text.Fence(f.Language, shown))
	case f.Cursor > 0:
		fmt.Fprintf(&b, "\nThe user's cursor is at %s. These are lines %d-%d:\n%s\n", f.about(tree), f.First, f.Last, text.Fence(f.Language, shown))
	default:
		fmt.Fprintf(&b, "\nThe user has selected %s:\n%s\n", f.about(tree), text.Fence(f.Language, shown))
	}
	isOutside := f.Path == "" || fault.KindOf(tree.CheckRead(f.Path)) == fault.OutsideWorkspace
	if isOutside && f.Name == "" {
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
