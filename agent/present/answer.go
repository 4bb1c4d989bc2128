package present

import (
	"strings"
	"unicode"

	"agentd/agent/event"
)

func init() {
	on(func(p *Presenter, _ event.Step) { p.endStep() })
	// In a replay, a retry comes before the event of its step, and must leave the last step's rows alone.
	on(func(p *Presenter, _ event.Spending) { p.endStep() })
	on(func(p *Presenter, e event.Text) { p.say(e.Text) })
	on(func(p *Presenter, e event.Revised) {
		if e.Reasoning != nil {
			p.dropReasoning()
			p.think(*e.Reasoning)
		}
		p.restate(Row{Kind: AnswerRow, Text: e.Text})
	})
	on(func(p *Presenter, e event.CutOff) {
		p.restate(Row{Kind: AnswerRow, Text: e.Text, Remark: "stopped in mid-answer"})
	})
	on(func(p *Presenter, e event.Retry) {
		p.dropReasoning()
		p.restate(Row{Kind: RetryRow, Text: "Trying again: " + e.Reason, Tone: Faint, Icon: "history", Sign: "↻"})
	})
}

func (p *Presenter) endStep() {
	p.answer.Reset()
	p.reasoning.Reset()
}

// answering reports whether the last row is the text of the present step.
func (p *Presenter) answering() bool {
	return p.answer.Len() > 0 && p.rows.all[len(p.rows.all)-1].Kind == AnswerRow
}

// say adds a piece to the step's text. Blank lines at its start are left out, however they are split.
func (p *Presenter) say(piece string) {
	if p.answering() {
		p.answer.WriteString(piece)
		p.rows.grow(p.answer.String(), piece)
		return
	}
	piece = strings.TrimLeftFunc(piece, unicode.IsSpace)
	if piece != "" {
		p.answer.Reset()
		p.answer.WriteString(piece)
		p.add(Row{Kind: AnswerRow, Text: piece})
	}
}

// restate puts a row in the place of the step's text so far. One without text only takes that away.
func (p *Presenter) restate(row Row) {
	row.Text = strings.TrimLeftFunc(row.Text, unicode.IsSpace)
	switch {
	case p.answering() && row.Text == "":
		p.rows.dropLast()
	case p.answering():
		p.rows.set(len(p.rows.all)-1, row)
	case row.Text != "":
		p.add(row)
	}
	p.answer.Reset()
}
