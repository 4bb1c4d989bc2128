package agent

import (
	"fmt"

	"agentd/agent/provider"
	"agentd/agent/tool"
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
	call, mistake := r.misuse(reply.Calls)
	if mistake == nil {
		r.mistakes = 0
		return false, nil
	}
	r.mistakes++
	explains := r.mistakes == settings.MaxRetries+1 && settings.InjectUserMessage
	if r.mistakes > settings.MaxRetries && !explains {
		return false, nil
	}
	name := text.Brief(call.Name, 80)
	discard := &Discarded{Count: 1, PromptTokens: reply.Usage.Prompt, CompletionTokens: reply.Usage.Completion, Cost: reply.Cost}
	r.discarded.add(*discard)
	records := []record{rollbackRecord{Rollback{fmt.Sprintf("dropped a reply that misused %s (%s)", name, text.Brief(r.redact(mistake.Error()), 120)), discard}, r.conversation.steps()}}
	if explains {
		records = append(records, noteRecord{Text: fmt.Sprintf("[agentd] Your last try was a call of %s with %s, which fails: %v.", name, text.Brief(r.redact(call.Arguments), 300), mistake)})
	}
	return true, r.record(records...)
}

// misuse returns the first call that no tool would take, and why. None has run yet, but
// a reply that also has a sound call with an effect is kept: that work is real. A call
// that was cut off is no mistake that a retry would mend.
func (r *Run) misuse(calls []provider.Call) (culprit provider.Call, mistake error) {
	for _, raw := range calls {
		call, err := tool.Decode(raw, r.env)
		switch {
		case raw.Cut, err == nil && !call.Decide(r.policy).ReadOnly:
			return provider.Call{}, nil
		case err != nil && mistake == nil:
			culprit, mistake = raw, err
		}
	}
	return culprit, mistake
}
