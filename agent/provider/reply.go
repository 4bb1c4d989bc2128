package provider

import (
	"cmp"
	"slices"

	"github.com/sashabaranov/go-openai"

	"agentd/agent/message"
)

// failedFinishes are the finish reasons by which servers own up to a fault.
var failedFinishes = []openai.FinishReason{"error", "abort", "insufficient_system_resource"}

// reply returns the reply that a draft has become, or why it is of no use.
func (d *draft) reply(profile *Profile, toolNames []string) (Reply, error) {
	truncated := d.finish == openai.FinishReasonLength
	text := d.text.String()
	calls := d.wholeCalls(truncated)
	if len(calls) == 0 && !truncated {
		text, calls = callsInText(text, toolNames)
	}
	if err := checkFinish(d.finish, isBlank(text) && len(calls) == 0); err != nil {
		return Reply{}, err
	}
	return Reply{
		Message: message.Message{
			Role:   message.Assistant,
			Parts:  d.parts(text, calls, profile.boundSignatures),
			Origin: profile.origin,
		},
		Usage:      d.usage,
		FirstToken: d.firstToken,
		Truncated:  truncated,
	}, nil
}

// checkFinish insists on a finish reason, since a stream that was cut looks like one that ended.
func checkFinish(finish openai.FinishReason, empty bool) error {
	switch {
	case finish == "" && !empty, slices.Contains(failedFinishes, finish):
		return &Error{Kind: Provider, temporary: true, Message: "the model's reply was cut off"}
	case finish == openai.FinishReasonContentFilter:
		return &Error{Kind: Provider, Message: "the provider's content filter cut the reply off. Reword the task, or choose another model"}
	case empty && finish == openai.FinishReasonLength:
		return &Error{Kind: Empty, Message: "the model used up its output limit before it answered. Raise model.max_output_tokens"}
	case empty:
		return &Error{Kind: Empty, temporary: true, Message: "the model gave an empty answer"}
	}
	return nil
}

func (d *draft) wholeCalls(truncated bool) []message.Call {
	var calls []message.Call
	for i, streamed := range d.calls {
		call := message.Call{
			ID:        streamed.id,
			Name:      cmp.Or(streamed.name, "unnamed"),
			Arguments: streamed.arguments.String(),
			Extra:     streamed.extra,
			Cut:       truncated && i == len(d.calls)-1,
		}
		// Mending would make half a call look whole.
		if !call.Cut {
			call.Arguments = mendJSON(call.Arguments)
		}
		calls = append(calls, call)
	}
	return calls
}

// parts puts a reply in order. Each signed block keeps its place among the calls, which
// providers check. The text is one part, ahead of the first call.
func (d *draft) parts(text string, calls []message.Call, bound bool) message.Parts {
	var parts message.Parts
	addBlocksAfter := func(callCount int) {
		for _, block := range d.blocks {
			if block.callsBefore == callCount {
				parts = append(parts, message.Reasoning{Signed: block.encode(), Bound: bound})
			}
		}
	}
	if d.reasoning.Len() > 0 {
		parts = append(parts, message.Reasoning{Text: d.reasoning.String(), Field: d.reasoningField})
	}
	addBlocksAfter(0)
	if text != "" {
		parts = append(parts, message.Text{Text: text, Phase: d.phase})
	}
	for i, call := range calls {
		parts = append(parts, call)
		addBlocksAfter(i + 1)
	}
	return parts
}
