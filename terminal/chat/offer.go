package chat

import (
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/slash"
	"agentd/terminal"
)

const (
	// readingTime is how long choices are on the screen before a key takes one. A key that
	// comes sooner was meant for something else.
	readingTime = 400 * time.Millisecond
	// repeatTime is how long after an answer the same key counts as held or doubled.
	repeatTime = 750 * time.Millisecond
	// typingTime is how long a digit waits for more keys, which would make it the start of a message.
	typingTime = 500 * time.Millisecond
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
	printed  bool    // its details are in the scrollback, since they did not fit
	drafting bool    // what is in the box was begun before it could have been read
	digits   *digits // nil unless some wait for typingTime to pass

	settled   string // the id of the last question that was answered here
	lastKey   string // that answered it
	lastKeyAt time.Time
}

// digits are a choice's number as it was pressed, once or more.
type digits struct {
	typed    string
	wasReady bool // they came late enough to be meant for this offer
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
	if o.digits != nil {
		return m.pressAfterDigit(name)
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
		if o.isReady() {
			m.choose(o.selected - 1)
		}
		m.noteAnswerKey(name)
		return true
	case number < 1 || number > count:
		return false
	}
	pressed := &digits{typed: name, wasReady: o.isReady()}
	o.digits = pressed
	o.selected = number
	m.after(typingTime, func(m *model) {
		if m.offer.digits == pressed {
			m.settleDigit()
		}
	})
	return true
}

// pressAfterDigit decides whether a digit was a choice, or the start of a message such as "2 more things".
func (m *model) pressAfterDigit(name string) bool {
	o := &m.offer
	takesNumbers := o.question != nil && o.question.Kind == event.Inquiry
	switch {
	case name == "enter":
		m.settleDigit()
		return true
	case name == o.digits.typed[:1] && !takesNumbers: // it is held
		o.digits.typed += name
		return true
	}
	m.typeDigit()
	return false
}

func (m *model) settleDigit() {
	o := &m.offer
	pressed := o.digits
	number := o.selected
	o.digits = nil
	o.selected = 0
	if pressed.wasReady {
		m.choose(number - 1)
	}
	m.noteAnswerKey(pressed.typed[:1])
}

// typeDigit puts any digit that waits into the box.
func (m *model) typeDigit() {
	if o := &m.offer; o.digits != nil {
		m.input.Insert(o.digits.typed)
		o.drafting = !o.digits.wasReady
		o.digits = nil
		o.selected = 0
	}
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

// startPlanByName starts a plan that is offered, if the box has only a word for that.
func (m *model) startPlanByName() bool {
	typed := strings.ToLower(strings.TrimSpace(m.input.Text()))
	if !m.offer.isOpen() || m.offer.drafting || !slices.Contains([]string{"y", "yes", "start", "start alone"}, typed) {
		return false
	}
	m.input.Take()
	m.startPlan(typed == "start alone")
	return true
}

// alwaysMark comes before the first words of the commands that are to be always allowed.
const alwaysMark = "Always allow: "

// answerByName takes a choice that is spelled out in the box, and reports whether that is what it has.
func (m *model) answerByName() bool {
	question := m.offer.question
	if question == nil {
		return m.startPlanByName()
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
