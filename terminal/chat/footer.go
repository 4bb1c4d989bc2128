package chat

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentd/agent/slash"
	"agentd/internal/text"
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
		{"mode    ", text.Join(dot, m.setup.Approval, kindNames[m.state.Kind])},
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

// footer says what the next message gets, and what the session has used.
func (m *model) footer() []string {
	const margin = "  "
	if words := m.hintNow(); words != "" {
		return []string{margin + styled.Yellow.Paint(words)}
	}
	setup := styled.Faint.Paint(text.Join(dot, m.modelName(), m.setup.Approval))
	if m.state.Kind != slash.Chat {
		setup = styled.Magenta.With(styled.Bold).Paint(kindNames[m.state.Kind]) + styled.Faint.Paint(dot) + setup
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
