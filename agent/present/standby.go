package present

import (
	"fmt"

	"agentd/agent/event"
	"agentd/internal/text"
)

func init() {
	during(func(a *activity, e event.Standby) { a.standby = e.Reason })
	on(func(p *Presenter, e event.Standby) {
		row := Row{Kind: "standby", Tone: Faint, Icon: "watch", Sign: "·"}
		switch e.Reason {
		case event.InQueue:
			row.Text = fmt.Sprintf("Waiting its turn: limits.isolated_runs allows %s at once.", text.Count(e.Limit, "isolated run"))
		case event.ForAttempts:
			row.Text = "This attempt is over, and waits for the others."
		default:
			return
		}
		p.add(row)
	})
}

// standbyWords say, by its reason, what a run on standby is doing.
var standbyWords = map[string]string{
	event.InQueue:     "Waiting its turn",
	event.ForAttempts: "Waiting for the other attempts",
}
