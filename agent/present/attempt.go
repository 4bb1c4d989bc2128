package present

import (
	"slices"

	"agentd/agent/event"
)

// A session that was an attempt stays known as that one, whatever follows in it.
func init() {
	on(func(p *Presenter, e event.Start) {
		if e.Attempt != nil {
			p.attempt = e.Attempt.String()
		}
	})
	on(func(p *Presenter, e event.Report) {
		if slices.ContainsFunc(e.Attempts, func(a event.AttemptOutcome) bool { return a.Won }) {
			p.attempt += ", the winner"
		}
	})
}
