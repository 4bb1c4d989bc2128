package run

import (
	"fmt"

	"agentd/agent/event"
	"agentd/agent/provider"
)

// unfinished is what the replies in a row that the output limit has cut off amount to.
type unfinished struct {
	text string // the answer so far
	cuts int
}

// joinAnswer returns the text of a reply, after that of the replies which it goes on from.
func (r *Run) joinAnswer(reply provider.Reply) string {
	calls := reply.Calls()
	answer := reply.Text()
	if r.unfinished.text != "" {
		answer = r.session.Redact(r.unfinished.text + answer) // the cut may have gone through a secret
	}
	switch {
	case !reply.Truncated, len(calls) > 0 && !calls[0].Cut:
		r.unfinished = unfinished{}
	case len(calls) > 0:
		r.unfinished = unfinished{cuts: r.unfinished.cuts + 1}
	default:
		r.unfinished = unfinished{text: answer, cuts: r.unfinished.cuts + 1}
	}
	return answer
}

// goOnAfterCut has the model go on with an answer that was cut off, unless that has happened too
// often. A call that was cut off gets a result that says so.
func (r *Run) goOnAfterCut(reply provider.Reply) error {
	const mostCuts = 6
	if r.unfinished.cuts >= mostCuts {
		detail := fmt.Sprintf("the output limit cut off %d replies in a row. Raise model.max_output_tokens, or ask for less at a time", mostCuts)
		return &event.Ending{Stop: event.Provider, Detail: detail}
	}
	if !reply.Truncated || len(reply.Calls()) > 0 {
		return nil
	}
	return r.session.Append(notice("The output limit cut your reply off. Go on from exactly where it stopped, and repeat nothing."))
}
