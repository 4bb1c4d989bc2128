package chat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/agent/slash"
	"agentd/internal/text"
	"agentd/terminal"
	"agentd/terminal/styled"
)

const dot = " · "

// kindNames cannot be taken for those of approval modes, one of which is auto too.
var kindNames = map[slash.Kind]string{slash.Plan: "planning", slash.Auto: "autonomous"}

func (m *model) printBanner() {
	width := m.window.room()
	m.print(styled.Bold.Paint("agentd") + " " + styled.Faint.Paint(m.options.Version))
	for _, fact := range [][2]string{
		{"folder  ", fromHome(m.setup.Folder)},
		{"model   ", m.modelName()},
		{"mode    ", text.Join(dot, m.setup.Approval, m.switchNames())},
	} {
		m.scrollback.add(block{lines: styled.Hang(styled.Faint.Paint(fact[0]), width, styled.Plain.Span(fact[1])), continues: true})
	}
	m.say(styled.Faint, "/help lists commands · @ adds a file · ! runs a command · Shift+Tab plans")
}

func fromHome(path string) string {
	home, err := os.UserHomeDir()
	if below, ok := strings.CutPrefix(path, home+string(filepath.Separator)); ok && err == nil {
		return filepath.Join("~", below)
	}
	return path
}

func (m *model) modelName() string {
	if m.setup.Effort == "" {
		return m.setup.Model
	}
	return m.setup.Model + " (" + m.setup.Effort + ")"
}

// switchNames say how the next run differs from an ordinary one, or are empty.
func (m *model) switchNames() string {
	if m.setup.Isolated || m.shown.status.Copy != nil {
		return text.Join(dot, kindNames[m.state.Kind], "isolated")
	}
	return kindNames[m.state.Kind]
}

func (m *model) placeholder() string {
	switch question := m.offer.question; {
	case question != nil && question.Guidance:
		return "or answer in words"
	case question != nil:
		return ""
	case m.offer.isOpen():
		return "or say what to change"
	case m.shown.isRunning():
		return "Type to steer"
	case m.state.Kind == slash.Plan:
		return "Say what to plan"
	case m.state.Kind == slash.Auto:
		return "Say what to do with nobody watching"
	}
	return "Say what to do"
}

const margin = "  "

func (m *model) footer() []string {
	if words := m.hintNow(); words != "" {
		return []string{margin + styled.Yellow.Paint(words)}
	}
	return slices.Concat(m.setupLines(), m.copyLines(), m.backgroundLines())
}

// copyLines say how the copy of an isolated session stands, and what to type next.
func (m *model) copyLines() []string {
	copied := m.shown.status.Copy
	if copied == nil {
		return nil
	}
	return styled.Hang(margin, m.window.room(), styled.Cyan.Span(text.Join(dot, copied.Text, terminal.CommandsFor(copied))))
}

// setupLines say what the next message gets, and what the session has used.
func (m *model) setupLines() []string {
	setup := styled.Faint.Paint(text.Join(dot, m.modelName(), m.setup.Approval))
	if names := m.switchNames(); names != "" {
		setup = styled.Magenta.With(styled.Bold).Paint(names) + styled.Faint.Paint(dot) + setup
	}
	context := ""
	if m.shown.totals.Context != nil {
		context = m.shown.totals.Context.Text
	}
	used := text.Join(dot, context, m.shown.totals.Session.Money)
	if used == "" {
		return []string{margin + setup}
	}
	if line := margin + setup + styled.Faint.Paint(dot+used); styled.Width(line) <= m.window.room() {
		return []string{line}
	}
	return []string{margin + setup, margin + styled.Faint.Paint(used)}
}

// A hint says for a moment what a key will do if it is pressed again.
type hint struct {
	key, words string
	since      time.Time
}

const hintTime = 3 * time.Second

func (m *model) hintNow() string {
	switch {
	case m.hint.key != "":
		return m.hint.words
	case strings.HasPrefix(m.input.Text(), shellMark):
		return "Runs in your shell, outside the sandbox"
	}
	return ""
}

// isPressedAgain reports whether a key was also the last one. If not, it says what a second press does.
func (m *model) isPressedAgain(key, words string) bool {
	if m.hint.key == key {
		m.hint = hint{}
		return true
	}
	given := hint{key: key, words: words, since: time.Now()}
	m.hint = given
	m.after(hintTime, func(m *model) {
		if m.hint == given {
			m.hint = hint{}
		}
	})
	return false
}
