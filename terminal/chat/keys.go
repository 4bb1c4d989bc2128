package chat

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentd/agent/present"
	"agentd/agent/slash"
	"agentd/internal/text"
	"agentd/terminal/editor"
	"agentd/terminal/styled"
)

func (m *model) press(key tea.KeyPressMsg) {
	name := key.String()
	m.focus.lastKey = time.Now()
	m.focus.away = false
	if name != m.hint.key {
		m.hint = hint{}
	}
	switch {
	case m.leaving:
		if name == "ctrl+c" { // something is slow to stop
			m.quitAtOnce()
		}
	case name == "ctrl+z":
		m.suspend()
	case m.picker != nil:
		m.pressInPicker(key)
	case m.completion.isOpen() && m.pressInCompletion(name):
	case m.pressInOffer(key):
	default:
		m.pressInBox(key)
	}
}

var nextKinds = map[slash.Kind]slash.Kind{slash.Chat: slash.Plan, slash.Plan: slash.Auto, slash.Auto: slash.Chat}

func (m *model) pressInBox(key tea.KeyPressMsg) {
	switch name := key.String(); name {
	case "enter":
		if !m.input.ContinueLine() {
			m.enter()
		}
	case "esc":
		m.escape()
	case "alt+esc": // two in quick succession
		if !m.stop() {
			m.escape()
			m.escape()
		}
	case "ctrl+c":
		m.interrupt()
	case "ctrl+d":
		m.endOfInput()
	case "up", "ctrl+p":
		if m.input.IsEmpty() && m.withdrawQueued() {
			return
		}
		if !m.input.MoveRows(-1, m.inputWidth()) {
			m.recall(1)
		}
	case "down", "ctrl+n":
		if !m.input.MoveRows(1, m.inputWidth()) {
			m.recall(-1)
		}
	case "ctrl+r":
		m.searchPast()
	case "ctrl+g":
		m.openEditor()
	case "ctrl+o":
		if m.transcript.expand != nil {
			m.print(m.transcript.expand(m.window.room())...)
		}
	case "ctrl+t":
		m.openPager()
	case "ctrl+v":
		m.pasteImage()
	case "ctrl+l":
		m.clearScreen()
	case "shift+tab":
		if m.offer.isOpen() && m.offer.question == nil {
			m.setKind(slash.Chat)
		} else {
			m.setKind(nextKinds[m.state.Kind])
		}
	case "backspace":
		if m.input.IsEmpty() && !key.IsRepeat {
			m.dropAttachment()
		}
		edit(&m.input, key)
	default:
		edit(&m.input, key)
	}
}

func edit(box *editor.Editor, key tea.KeyPressMsg) {
	if key.Text != "" {
		box.Insert(key.Text)
	} else {
		box.Press(key.String())
	}
}

func (m *model) escape() {
	switch {
	case m.stop():
	case m.shown.isRunning():
		if m.isPressedAgain("esc", "Esc again stops the run in the other process") {
			m.stopElsewhere()
		}
	case !m.input.IsEmpty():
		if m.isPressedAgain("esc", "Esc again clears the message") {
			m.clearInput()
		}
	case m.state.Session != "":
		if m.isPressedAgain("esc", "Esc again goes back to an earlier message") {
			m.outbox = append(m.outbox, "/rewind")
		}
	}
}

// interrupt does the least that there is to do: it clears, stops or leaves.
func (m *model) interrupt() {
	switch {
	case !m.input.IsEmpty():
		m.clearInput()
	case !m.shown.stopped && m.stop():
	case m.isPressedAgain("ctrl+c", "Ctrl+C again "+m.leavingWords()):
		m.leave()
	}
}

// clearInput leaves the text where Up finds it.
func (m *model) clearInput() {
	typed := m.input.Take()
	m.past.add(typed, "", false)
}

func (m *model) endOfInput() {
	switch {
	case !m.input.IsEmpty():
		m.input.Press("delete")
	case m.offer.question != nil:
		m.stop()
	case !m.shownIsAtWork() && m.othersGoing() == 0 || m.isPressedAgain("ctrl+d", "Ctrl+D again "+m.leavingWords()):
		m.leave()
	}
}

// shownIsAtWork reports whether the screen has a run of this process that has not ended.
func (m *model) shownIsAtWork() bool {
	return m.shown.run != nil && m.shown.status.State != present.Idle
}

// leavingWords say what it would come to.
func (m *model) leavingWords() string {
	switch others := m.othersGoing(); {
	case others > 0 && m.shownIsAtWork():
		return "stops this run and " + text.Count(others, "other") + ", and leaves"
	case others > 0:
		return "stops " + text.Count(others, "other run") + " and leaves"
	case m.shownIsAtWork() && !m.shown.stopped:
		return "stops the run and leaves"
	}
	return "leaves"
}

func (m *model) suspend() {
	if canSuspend() {
		m.hidden = true
		m.do(tea.Suspend)
	}
}

// clearScreen scrolls all that is finished out of sight, where it can still be found.
func (m *model) clearScreen() { m.print(make([]string, m.window.height)...) }

func keyLines(width int) []string {
	var lines []string
	for _, entry := range [][2]string{
		{"Enter", "send; during a run, steer it"},
		{"Ctrl+J", "new line; also Shift+Enter, Alt+Enter, or \\ and Enter"},
		{"Esc", "stop; twice when idle, go back to an earlier message"},
		{"Shift+Tab", "switch between chat, plan and auto"},
		{"Up, Ctrl+R", "recall and search what you have typed"},
		{"Ctrl+G", "write the message in $VISUAL or $EDITOR"},
		{"Ctrl+O", "show all of the last output or diff that was shortened"},
		{"Ctrl+T", "page through the session, with all output and reasoning"},
		{"Ctrl+V", "add the image on the clipboard"},
		{"Ctrl+C", "clear the message, stop, or leave; Ctrl+D leaves too"},
		{"@FILE", "add a file of the project; /attach FILE adds any other"},
		{"!COMMAND", "run it in your shell; the output goes with your next message"},
	} {
		const column = 12
		key := styled.Bold.Paint(entry[0]) + strings.Repeat(" ", column-len(entry[0]))
		lines = append(lines, styled.Hang(key, width, styled.Plain.Span(entry[1]))...)
	}
	return lines
}
