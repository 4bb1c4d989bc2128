package editor

import (
	"fmt"
	"strings"

	"agentd/internal/text"
)

// A paste is a text that is too large to show in the box.
type paste struct{ placeholder, content string }

// Paste inserts a text that was not typed. A large one shows as a placeholder.
func (e *Editor) Paste(content string) {
	const mostLines, mostBytes = 10, 1000
	content = text.AllLF(strings.ToValidUTF8(content, "\ufffd"))
	lines := len(text.Lines(content))
	if lines <= mostLines && len(content) <= mostBytes {
		e.Insert(content)
		return
	}
	size := text.Count(lines, "line")
	if lines == 1 {
		size = text.Count(len(content), "byte")
	}
	p := paste{placeholder: fmt.Sprintf("[Paste %d: %s]", len(e.pastes)+1, size), content: content}
	e.pastes = append(e.pastes, p)
	e.Insert(p.placeholder)
}

// Expand returns a text from the box with the pastes in their places.
func (e *Editor) Expand(typed string) string {
	var pairs []string
	for _, p := range e.pastes {
		pairs = append(pairs, p.placeholder, p.content)
	}
	return strings.NewReplacer(pairs...).Replace(typed)
}
