package present

import (
	"slices"
	"strings"
	"unicode"

	"agentd/agent/event"
)

func init() {
	on(func(p *Presenter, e event.Reasoning) { p.think(e.Text) })
}

// findReasoning returns where the step's reasoning belongs, and whether it is there. A step has one
// such row, just before that of its text, in whatever order the two have come.
func (p *Presenter) findReasoning() (index int, found bool) {
	index = len(p.rows.all)
	if p.answering() {
		index--
	}
	if p.reasoning.Len() > 0 && p.rows.all[index-1].Kind == ReasoningRow {
		return index - 1, true
	}
	return index, false
}

// think adds a piece to the step's reasoning. Blank lines at its start are left out, however they are split.
func (p *Presenter) think(piece string) {
	index, found := p.findReasoning()
	if !found {
		piece = strings.TrimLeftFunc(piece, unicode.IsSpace)
		p.reasoning.Reset()
	}
	if piece == "" {
		return
	}
	p.reasoning.WriteString(piece)
	row := Row{Kind: ReasoningRow, Text: p.reasoning.String(), Tone: Faint, Icon: "lightbulb", Sign: "∴"}
	switch {
	case p.answering() && found:
		p.rows.touch(index)
		p.rows.all[index] = row
	case p.answering():
		// A door that can only add is in the middle of the text, and is told of no change.
		p.rows.touch(index)
		p.rows.all = slices.Insert(p.rows.all, index, row)
	case found:
		p.rows.grow(row.Text, piece)
	default:
		p.add(row)
	}
}

// dropReasoning takes the step's reasoning away.
func (p *Presenter) dropReasoning() {
	if index, found := p.findReasoning(); found {
		p.rows.touch(index)
		p.rows.all = slices.Delete(p.rows.all, index, index+1)
	}
	p.reasoning.Reset()
}
