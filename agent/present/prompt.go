package present

import (
	"cmp"
	"strings"

	"agentd/agent/event"
	"agentd/internal/text"
)

func init() {
	on(func(p *Presenter, e event.Prompt) {
		p.title = cmp.Or(p.title, text.Brief(e.Text, 300))
		p.add(promptRow(e))
	})
	on(func(p *Presenter, e event.Steering) {
		row := promptRow(event.Prompt(e))
		row.Steers = true
		p.add(row)
	})
	on(func(p *Presenter, e event.Queued) { p.queued = e.Texts })
}

func promptRow(e event.Prompt) Row {
	row := Row{Kind: PromptRow, Text: e.Text}
	if e.About != "" {
		row.About = strings.Split(e.About, ", ")
	}
	return row
}
