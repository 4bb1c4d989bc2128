package run

import (
	"fmt"

	"agentd/agent/event"
	"agentd/agent/provider"
	"agentd/agent/session"
	"agentd/internal/text"
)

// backtrack drops a reply that misuses a tool, so that the model is asked again without
// its own bad example before it. It reports whether it did.
//
// When the retries at one point are used up, the model is told of its mistake, once.
// Further mistakes stay in the history, where the guard sees them.
func (r *Run) backtrack(reply provider.Reply) (dropped bool, err error) {
	settings := r.settings.Backtrack
	if !settings.Enabled {
		return false, nil
	}
	culprit, mistake := r.calls.Misuse(reply.Calls())
	if mistake == nil {
		r.tally.mistakes = 0
		return false, nil
	}
	r.tally.mistakes++
	explains := r.tally.mistakes == settings.MaxRetries+1 && settings.InjectUserMessage
	if r.tally.mistakes > settings.MaxRetries && !explains {
		return false, nil
	}
	discarded := event.Discarded{Count: 1, PromptTokens: reply.Usage.Prompt, CompletionTokens: reply.Usage.Completion, Cost: reply.Cost}
	r.tally.discarded.Add(discarded)

	name := text.Brief(culprit.Name, 80)
	why := r.session.Redact(mistake.Error())
	rollback := event.Rollback{Reason: fmt.Sprintf("dropped a reply that misused %s (%s)", name, text.Brief(why, 120)), Discarded: &discarded}
	records := []session.Record{session.Rollback{Rollback: rollback, To: r.session.Steps()}}
	if explains {
		arguments := text.Brief(r.session.Redact(culprit.Arguments), 300)
		records = append(records, note("Your last try was a call of %s with %s, which fails: %s.", name, arguments, why))
	}
	return true, r.session.Append(records...)
}
