package present

import (
	"agentd/agent/event"
	"agentd/internal/text"
)

// These rows say no more than their event does.
func init() {
	on(func(p *Presenter, e event.Warning) { p.add(warningRow(e.Text)) })
	on(func(p *Presenter, e event.Notice) {
		p.add(Row{Kind: "notice", Text: e.Text, Tone: Faint, Icon: "info", Sign: "·"})
	})
	on(func(p *Presenter, e event.Explanation) {
		p.add(Row{Kind: "explanation", Text: "Asked why, the model said: " + e.Text, Tone: Faint, Icon: "comment", Sign: "·"})
	})
	on(func(p *Presenter, e event.Rollback) {
		p.add(Row{Kind: "rollback", Text: text.Capitalize(e.Reason), Tone: Faint, Icon: "debug-step-back", Sign: "↶"})
	})
}

func warningRow(words string) Row {
	return Row{Kind: WarningRow, Text: words, Tone: Warning, Icon: "warning", Sign: "!"}
}
