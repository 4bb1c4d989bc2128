package chat

import (
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/terminal"
)

// A paste may be someone else's text. Where that would run a command or send a file if it were typed, the
// box has only a placeholder for it, also when it comes back from the history, the queue or a rewind.

func (m *model) paste(content string) {
	if m.picker != nil {
		m.picker.filter.Insert(strings.Join(strings.Fields(content), " "))
		m.picker.narrow()
		return
	}
	m.typeDigit()
	startsBox := strings.TrimSpace(m.input.BeforeCursor()) == ""
	if startsBox && wouldAct(content) || hidesAttachment(content) {
		m.input.Insert(m.input.Hold(content))
	} else {
		m.input.Paste(content)
	}
}

// wouldAct reports whether a text would be more than a message if it were all that is in the box.
func wouldAct(content string) bool {
	return strings.HasPrefix(strings.TrimSpace(content), shellMark) || hidesAttachment(content)
}

// hidesAttachment reports whether one line among several would attach a file.
func hidesAttachment(content string) bool {
	lines := text.Lines(text.AllLF(content))
	return len(lines) > 1 && slices.ContainsFunc(lines, terminal.IsAttachLine)
}

// asMessage returns what to put in the box for a text that was a message, and must stay one.
func (m *model) asMessage(message string) string {
	if wouldAct(message) {
		return m.input.Hold(message)
	}
	return message
}
