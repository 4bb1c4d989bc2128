package editor

import (
	"fmt"
	"strings"

	"agentd/internal/text"
)

// A paste is a text that is not shown in the box.
type paste struct{ placeholder, content string }

// Paste inserts a text that was not typed. A large one shows as a placeholder.
func (e *Editor) Paste(content string) {
	const mostLines, mostBytes = 10, 1000
	content = plain(content)
	if len(text.Lines(content)) > mostLines || len(content) > mostBytes {
		content = e.Hold(content)
	}
	e.Insert(content)
}

// Hold keeps a text out of the box, and returns the placeholder that stands for it there.
func (e *Editor) Hold(content string) (placeholder string) {
	content = plain(content)
	lines := len(text.Lines(content))
	size := text.Count(lines, "line")
	if lines == 1 {
		size = text.Count(len(content), "byte")
	}
	p := paste{placeholder: fmt.Sprintf("[Paste %d: %s]", len(e.pastes)+1, size), content: content}
	e.pastes = append(e.pastes, p)
	return p.placeholder
}

func plain(content string) string { return text.AllLF(strings.ToValidUTF8(content, "\ufffd")) }

// Expand returns a text from the box with the pastes in their places.
func (e *Editor) Expand(typed string) string {
	var pairs []string
	for _, p := range e.pastes {
		pairs = append(pairs, p.placeholder, p.content)
	}
	return strings.NewReplacer(pairs...).Replace(typed)
}
