package chat

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/slash"
	"agentd/terminal"
	"agentd/terminal/styled"
)

const (
	// readingTime is how long choices are on the screen before a key takes one. A key that
	// comes sooner was meant for something else.
	readingTime = 400 * time.Millisecond
	// repeatTime is how long after an answer the same key counts as held or doubled.
	repeatTime = 750 * time.Millisecond
)

var planChoices = []string{"Start", "Start alone, with nobody watching"}

// An offer is choices that take one key: those of a question, or what to do with a plan.
//
// Only a digit is such a key, since any letter may begin a message. No choice is selected until
// an arrow is pressed, so that a stray Enter takes none.
type offer struct {
	question *present.Question // nil for a plan
	choices  []string          // nil if nothing is offered
	selected int               // from 1
	shownAt  time.Time
	printed  bool // its details are in the scrollback, since they did not fit
	drafting bool // what is in the box was begun before it could have been read

	settled   string // the id of the last question that was answered here
	lastKey   string // that answered it
	lastKeyAt time.Time
}

func (o *offer) isOpen() bool { return o.choices != nil }

func (o *offer) isReady() bool {
	return o.isOpen() && time.Since(o.shownAt) >= readingTime && time.Since(o.lastKeyAt) >= repeatTime
}

// takesWords reports whether what is in the box is an answer, and not a message that only steers.
func (o *offer) takesWords() bool { return o.question != nil && o.question.Guidance && !o.drafting }

func (m *model) updateOffer() {
	o := &m.offer
	var question *present.Question
	var choices []string
	switch status := m.shown.status; {
	case m.picker != nil || m.hidden: // what is out of sight is offered anew afterwards
	case m.shown.run != nil && status.Question != nil && status.Question.ID != o.settled:
		question = status.Question
		choices = question.Choices
	case status.Proposed && m.state.Kind == slash.Plan && !m.shown.isRunning() && m.job == nil:
		choices = planChoices
	}
	if question != o.question || (choices != nil) != o.isOpen() {
		*o = offer{question: question, choices: choices, shownAt: time.Now(), settled: o.settled, lastKey: o.lastKey, lastKeyAt: o.lastKeyAt}
		m.after(readingTime, redraw)
	}
	o.drafting = !m.input.IsEmpty() && (o.drafting || time.Since(o.shownAt) < readingTime)
}

// pressInOffer carries out a key that is for the choices, and reports whether it is one.
func (m *model) pressInOffer(key tea.KeyPressMsg) bool {
	o := &m.offer
	name := key.String()
	if !m.input.IsEmpty() {
		return false
	}
	if name == o.lastKey && (key.IsRepeat || time.Since(o.lastKeyAt) < repeatTime) {
		m.noteAnswerKey(name) // it may go on repeating
		return true
	}
	if !o.isOpen() {
		return false
	}
	number, _ := strconv.Atoi(name)
	switch count := len(o.choices); {
	case name == "down":
		o.selected = o.selected%count + 1
		return true
	case name == "up":
		o.selected = (max(o.selected, 1)+count-2)%count + 1
		return true
	case name == "tab" && o.question != nil && o.question.Prefix != "":
		m.input.Set(alwaysMark + o.question.Prefix)
		return true
	case name == "enter" && o.selected > 0:
		number = o.selected
	case number < 1 || number > count:
		return false
	}
	if o.isReady() {
		m.choose(number - 1)
	}
	m.noteAnswerKey(name)
	return true
}

func (m *model) noteAnswerKey(name string) {
	m.offer.lastKey = name
	m.offer.lastKeyAt = time.Now()
	m.after(repeatTime, redraw)
}

func (m *model) choose(index int) {
	question := m.offer.question
	if question == nil {
		m.startPlan(index > 0)
		return
	}
	m.offer.settled = question.ID
	_ = m.shown.run.Answer(question.ID, question.Choices[index]) // it is one of its own choices
}

func (m *model) startPlan(alone bool) {
	m.setKind(slash.Chat)
	req := m.state.Request(agent.StartPlan)
	req.Auto = alone
	m.start(req, message{})
}

// alwaysMark comes before the first words of the commands that are to be always allowed.
const alwaysMark = "Always allow: "

// answerByName takes a choice that is spelled out in the box, and reports whether that is what it has.
func (m *model) answerByName() bool {
	question := m.offer.question
	if question == nil {
		return false
	}
	if prefix, ok := strings.CutPrefix(m.input.Text(), alwaysMark); ok {
		if err := m.shown.run.AllowPrefix(question.ID, prefix); err != nil {
			m.complain(err)
			return true
		}
	} else {
		choice := terminal.ChoiceNamed(question.Choices, strings.TrimSpace(m.input.Text()))
		if choice == "" || m.offer.drafting {
			return false
		}
		_ = m.shown.run.Answer(question.ID, choice)
	}
	m.offer.settled = question.ID
	m.input.Take()
	return true
}

// offerLines draws the choices. Nobody should agree to what they cannot see, so details that do not
// fit in the room are printed whole.
func (m *model) offerLines(room int) []string {
	o := &m.offer
	width := m.window.room()
	mark := styled.Yellow.With(styled.Bold).Paint("? ")
	choices := m.choiceLines()
	if o.question == nil {
		return append(styled.Hang(mark, width, styled.Bold.Span("Start this plan?")), choices...)
	}
	lines := styled.Hang(mark, width, styled.Bold.Span(o.question.Title))
	if !o.printed {
		lines = append(lines, detailLines(o.question, width)...)
		if len(lines)+len(choices) <= room {
			return append(lines, choices...)
		}
		m.transcript.printFinished(&m.scrollback.page, width)
		m.print(lines...)
		o.printed = true
	}
	return append([]string{mark + styled.Bold.Paint(o.question.Title)}, choices...)
}

func detailLines(question *present.Question, width int) (lines []string) {
	switch {
	case question.Diff:
		lines = diffLines(question.Details, width, whole.context, false)
	case question.Details != "":
		lines = styled.Hang("    ", width, styled.Plain.Span(strings.TrimRight(question.Details, "\n")))
	}
	if question.Reason != "" {
		lines = append(lines, styled.Hang("  ", width, styled.Faint.Span(question.Reason))...)
	}
	return lines
}

func (m *model) choiceLines() []string {
	o := &m.offer
	width := m.window.room()
	takesKey := o.isReady() && m.input.IsEmpty()
	lines := []string{""}
	for i, choice := range o.choices {
		mark, style := "  ", styled.Plain
		switch {
		case !takesKey:
			style = styled.Faint
		case i+1 == o.selected:
			mark = selectionMark
			style = styled.Cyan.With(styled.Bold)
		}
		lines = append(lines, styled.Hang(style.With(styled.Bold).Paint(fmt.Sprint(mark, i+1, " ")), width, style.Span(choice))...)
	}
	var keys string
	switch {
	case o.drafting:
		keys = "Send your message first, or clear it with Ctrl+C"
	case !takesKey:
	case o.question == nil:
		keys = "Press a number" + dot + "Shift+Tab stops planning"
	case o.question.Prefix != "":
		keys = "Press a number" + dot + "Tab edits what 2 allows" + dot + "Esc stops"
	default:
		keys = "Press a number" + dot + "Esc stops"
	}
	return append(lines, styled.Faint.Paint("  "+keys))
}
