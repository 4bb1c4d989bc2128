package provider

import (
	"cmp"
	"slices"

	"github.com/sashabaranov/go-openai"

	"agentd/agent/message"
)

// replyOf returns the reply that a draft has become, or why it is of no use.
func (c *Client) replyOf(d *draft) (Reply, error) {
	truncated := d.finish == openai.FinishReasonLength
	if d.looped || truncated && d.loopedToLimit() {
		return Reply{}, repetitionSlip()
	}
	text := d.speech.text.String()
	calls := d.wholeCalls(truncated)
	if err := checkFinish(d.finish, isBlank(text) && len(calls) == 0); err != nil {
		return Reply{}, err
	}
	if len(calls) == 0 && len(c.toolNames) > 0 && d.finished() {
		var err error
		text, calls, err = salvage{Situation: d.situation, client: c}.calls(text, d.speech.thought.String(), truncated)
		if err != nil {
			return Reply{}, err
		}
	}
	switch empty := isBlank(text) && len(calls) == 0; {
	case empty && truncated:
		return Reply{}, overthinkingSlip()
	case empty:
		return Reply{}, &Error{Kind: Empty, temporary: true, Message: "the model gave an empty answer"}
	case truncated:
		d.dropCutBlocks()
	}
	return Reply{
		Message: message.Message{
			Role:   message.Assistant,
			Parts:  d.parts(text, calls, c.profile.boundSignatures),
			Origin: c.profile.origin,
		},
		Usage:      d.usage,
		FirstToken: d.firstToken,
		Truncated:  truncated,
	}, nil
}

func (d *draft) wholeCalls(truncated bool) []message.Call {
	var calls []message.Call
	for i, streamed := range d.calls {
		call := message.Call{
			ID:        streamed.id,
			Name:      cmp.Or(streamed.name, "unnamed"),
			Arguments: cmp.Or(streamed.arguments.String(), streamed.initial),
			Extra:     streamed.extra,
			Cut:       !streamed.whole && (streamed.begun || truncated && i == len(d.calls)-1),
		}
		// Mending would make half a call look whole.
		if !call.Cut {
			call.Arguments = mendJSON(call.Arguments)
		}
		calls = append(calls, call)
	}
	return calls
}

// dropCutBlocks takes out the reasoning that the output limit has ended. Providers refuse a
// block without its signature, and one that nothing follows.
func (d *draft) dropCutBlocks() {
	d.blocks = slices.DeleteFunc(d.blocks, func(block *signedBlock) bool {
		return block.isUnsigned() || len(d.calls) > 0 && block.callsBefore == len(d.calls)
	})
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
	// Details have the same text, and it is sent back only once.
	if d.reasoning.Len() > 0 && d.detailsSize == 0 {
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
