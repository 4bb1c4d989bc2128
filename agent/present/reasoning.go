package present

import (
	"strings"
	"unicode"

	"agentd/agent/event"
)

func init() {
	on(func(p *Presenter, _ event.Step) { p.reasoning.Reset() })
	on(func(p *Presenter, e event.Reasoning) { p.think(e.Text) })
}

// think adds a piece to the step's reasoning. Blank lines at its start are left out, however they are split.
func (p *Presenter) think(piece string) {
	if p.reasoning.Len() > 0 && p.rows.all[len(p.rows.all)-1].Kind == ReasoningRow {
		p.reasoning.WriteString(piece)
		p.rows.grow(p.reasoning.String(), piece)
		return
	}
	piece = strings.TrimLeftFunc(piece, unicode.IsSpace)
	if piece != "" {
		p.reasoning.Reset()
		p.reasoning.WriteString(piece)
		p.add(Row{Kind: ReasoningRow, Text: piece, Tone: Faint, Icon: "lightbulb", Sign: "∴"})
	}
}
