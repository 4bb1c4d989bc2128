package present

import (
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/internal/text"
)

// A scene is what is shown of a session at one moment, beside its rows and its money.
type scene struct {
	rows     int // so many
	plan     *Plan
	context  *Context
	outcome  string
	proposed bool
}

// A cutScene is what a rewind has taken out of the picture, for a redo to put back.
type cutScene struct {
	from   int
	rows   []Row
	scene  scene
	points []scene
}

func init() {
	on(func(p *Presenter, e event.Undo) { p.add(RowOfUndo(e)) })
	on(func(p *Presenter, e event.Rewind) {
		p.Interrupt()
		if e.TakesConversation() && 0 < e.Message && e.Message <= len(p.points) {
			p.goBack(e.Message)
		}
		p.add(RowOfAccount(e.Account()))
	})
	on(func(p *Presenter, e event.Redo) {
		if e.Conversation && len(p.cuts) > 0 {
			p.comeBack()
		}
		row := RowOfAccount(e.Account())
		row.Icon = "redo"
		row.Sign = "↷"
		p.add(row)
	})
	on(func(p *Presenter, e event.Fork) {
		p.abandonCalls()
		p.closeQuestion("")
		p.run = nil
		p.cuts = nil
		p.earlier = event.Spending{}
		p.last.spending = event.Spending{}
		words := "Forked from session " + e.From
		if e.Message > 0 {
			words += fmt.Sprint(", before message ", e.Message)
		}
		p.add(Row{Kind: "fork", Text: words + ". The files were left as they were.", Tone: Faint, Icon: "repo-forked", Sign: "⑂"})
	})
}

func (p *Presenter) scene() scene {
	return scene{rows: len(p.rows.all), plan: p.plan, context: p.context, outcome: p.last.outcome, proposed: p.proposed}
}

func (p *Presenter) setScene(s scene) {
	p.plan = s.plan
	p.context = s.context
	p.last.outcome = s.outcome
	p.proposed = s.proposed
}

// goBack takes out all that came from one of the user's messages on.
func (p *Presenter) goBack(message int) {
	before := p.points[message-1]
	p.cuts = append(p.cuts, cutScene{from: before.rows, rows: slices.Clone(p.rows.all[before.rows:]), scene: p.scene(), points: p.points})
	p.points = slices.Clip(p.points[:message-1])
	p.rows.cut(before.rows)
	p.setScene(before)
}

func (p *Presenter) comeBack() {
	last := p.cuts[len(p.cuts)-1]
	p.cuts = p.cuts[:len(p.cuts)-1]
	p.rows.cut(last.from)
	for _, row := range last.rows {
		p.add(row)
	}
	p.points = last.points
	p.setScene(last.scene)
}

// RowOfUndo returns the row of an undo, for a door that has just made one.
func RowOfUndo(e event.Undo) Row { return RowOfAccount(e.Account()) }

// RowOfAccount is like [RowOfUndo], also for a rewind and a redo.
func RowOfAccount(account event.Account) Row {
	row := Row{Kind: UndoRow, Text: account.Headline, Detail: strings.Join(account.Lines, "\n"), Tone: Faint, Icon: "discard", Sign: "↶"}
	if account.LeftAlone > 0 {
		row.Tone = Warning
	}
	return row
}

// WentBack returns the row of an undo, a rewind or a redo, if that is the last thing that has happened.
func (p *Presenter) WentBack() (row Row, found bool) {
	rows := p.rows.all
	if len(rows) == 0 || rows[len(rows)-1].Kind != UndoRow {
		return Row{}, false
	}
	return rows[len(rows)-1], true
}

// Messages returns the rows of the user's messages, which are the points that a rewind or a fork can take.
func (p *Presenter) Messages() []Row {
	return slices.DeleteFunc(slices.Clone(p.rows.all), func(row Row) bool { return row.Message == 0 })
}

// Caption returns the row of a message on one line, with its number.
func (r Row) Caption() string { return fmt.Sprintf("%d. %s", r.Message, text.Brief(r.Text, 70)) }
