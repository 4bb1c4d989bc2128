package chat

import (
	"fmt"
	"strings"

	"agentd/agent/present"
	"agentd/terminal/styled"
)

// offerLines draws the choices. Nobody should agree to what they cannot see, so details that do not
// fit in the room are printed whole.
func (m *model) offerLines(room int) []string {
	o := &m.offer
	width := m.window.room()
	mark := styled.Yellow.With(styled.Bold).Paint("? ")
	choices := m.choiceLines()
	if len(choices) > room+1 { // the blank lines around them may go
		choices = m.choicesInARow()
	}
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

// choicesInARow is for a window that is too low for a line each.
func (m *model) choicesInARow() []string {
	var numbered []string
	for i, choice := range m.offer.choices {
		numbered = append(numbered, fmt.Sprint(i+1, " ", choice))
	}
	return styled.Hang("  ", m.window.room(), styled.Plain.Span(strings.Join(numbered, dot)))
}
