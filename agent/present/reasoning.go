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

// A Recast helps a door that can only add to what it has shown. When a step's text turns out to
// be reasoning, it is taken back and comes again as such, though that door has shown it already.
type Recast struct {
	said      strings.Builder // the step's text so far
	takenBack string          // what has yet to come again of that
	announced bool
}

// Follow takes each event in turn. It returns any reasoning that the door has not shown as text,
// and reports, once, that the text which it has shown was reasoning.
func (r *Recast) Follow(e event.Event) (unseen string, wasReasoning bool) {
	switch e := e.(type) {
	case event.Step, event.Retry, event.Spending:
		*r = Recast{}
	case event.Text:
		r.takenBack = ""
		r.said.WriteString(e.Text)
	case event.Revised:
		said := strings.TrimLeftFunc(r.said.String(), unicode.IsSpace)
		*r = Recast{}
		if e.Text == "" && e.Reasoning == nil {
			r.takenBack = said
		}
	case event.Reasoning:
		repeated := min(len(e.Text), len(r.takenBack))
		if repeated == 0 || e.Text[:repeated] != r.takenBack[:repeated] {
			r.takenBack = ""
			return e.Text, false
		}
		r.takenBack = r.takenBack[repeated:]
		wasReasoning = !r.announced
		r.announced = true
		return e.Text[repeated:], wasReasoning
	}
	return "", false
}

// WasReasoning is what a door says under text that it cannot take back.
const WasReasoning = "The text above was the model's reasoning, not its answer."
