package present

import (
	"cmp"
	"regexp"
	"sync"

	"agentd/agent/event"
	"agentd/internal/text"
)

func init() {
	on(func(p *Presenter, e event.Prompt) {
		p.title = cmp.Or(p.title, text.Brief(e.Text, 300))
		before := p.beforeRun
		before.rows = len(p.rows.all)
		p.addMessage(promptRow(e), before)
	})
	on(func(p *Presenter, e event.Steering) {
		row := promptRow(event.Prompt(e))
		row.Steers = true
		p.addMessage(row, p.scene())
	})
	on(func(p *Presenter, e event.Queued) { p.queued = e.Texts })
}

func (p *Presenter) addMessage(row Row, before scene) {
	p.points = append(p.points, before)
	row.Message = len(p.points)
	p.add(row)
}

// placePattern matches one of the places that a prompt is about. Each ends in its lines or is marked as an image, so a name can have a comma.
var placePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)(.+?(?::\d+(?:-\d+)?| \(image\)))(?:, |$)`) })

func promptRow(e event.Prompt) Row {
	row := Row{Kind: PromptRow, Text: e.Text}
	if e.About == "" {
		return row
	}
	for _, match := range placePattern().FindAllStringSubmatch(e.About, -1) {
		row.About = append(row.About, match[1])
	}
	return row
}
