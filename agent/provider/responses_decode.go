package provider

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/sashabaranov/go-openai"
)

// A responsesEvent is not go-openai's, whose item has no encrypted reasoning and no phase.
type responsesEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Delta    any                            `json:"delta"` // a string, in the events that matter
	Index    *int                           `json:"output_index"`
	Item     object                         `json:"item"`
	Response struct {
		Error      complaint                        `json:"error"`
		Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
		Usage      *openai.ResponseUsage            `json:"usage"`
	} `json:"response"`

	// An error comes nested, or as fields of the event itself.
	Error   *complaint `json:"error"`
	Code    any        `json:"code"`
	Message string     `json:"message"`
}

func (responsesCodec) decode(d *draft, data []byte) error {
	var event responsesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	if event.Error != nil {
		return event.Error
	}
	if event.Response.Usage != nil {
		d.usage = responsesUsage(event.Response.Usage)
	}
	delta, _ := event.Delta.(string)
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		d.addText(delta)
		d.itemSaid = true
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta", "response.reasoning.delta":
		d.addThought(delta)
		d.itemThought = true
	case "response.reasoning_summary_part.added", "response.reasoning_summary_text.done", "response.reasoning_text.done":
		d.speech.newThought = true
	case openai.ResponseStreamEventOutputItemAdded:
		if event.Item.text("type") == "function_call" {
			beginCall(d, event.Item, event.Index)
		}
	case "response.function_call_arguments.delta":
		if call := begunCall(d, event.Index); call != nil {
			d.addArguments(call, delta)
		} else {
			d.size += len(delta)
		}
	case openai.ResponseStreamEventOutputItemDone:
		addOutputItem(d, event.Item, event.Index)
	case openai.ResponseStreamEventCompleted:
		d.finish = openai.FinishReasonStop
	case openai.ResponseStreamEventIncomplete:
		d.finish = openai.FinishReasonLength
		if event.Response.Incomplete.Reason == "content_filter" {
			d.finish = openai.FinishReasonContentFilter
		}
	case openai.ResponseStreamEventFailed:
		return &event.Response.Error
	case openai.ResponseStreamEventError:
		return &complaint{Code: event.Code, Message: event.Message}
	default:
		d.size += len(delta) // not kept, but it shows progress and is billed
	}
	return nil
}

func responsesUsage(reported *openai.ResponseUsage) Usage {
	usage := Usage{Prompt: reported.InputTokens, Completion: reported.OutputTokens}
	if details := reported.InputTokensDetails; details != nil {
		usage.Cached = details.CachedTokens
		usage.CacheWrite = details.CacheWriteTokens
	}
	if details := reported.OutputTokensDetails; details != nil {
		usage.Reasoning = details.ReasoningTokens
	}
	return usage
}

func beginCall(d *draft, item object, index *int) *draftCall {
	call := &draftCall{id: item.text("call_id"), name: item.text("name"), index: index, begun: true}
	d.calls = append(d.calls, call)
	d.size += len(call.name)
	return call
}

// begunCall returns the call at an index of the output that has not been ended, or nil.
func begunCall(d *draft, index *int) *draftCall {
	for _, call := range d.calls {
		if call.begun && (index == nil || call.index == nil || *index == *call.index) {
			return call
		}
	}
	return nil
}

// addOutputItem takes an item that has ended.
func addOutputItem(d *draft, item object, index *int) {
	d.phase = cmp.Or(item.text("phase"), d.phase)
	switch item.text("type") {
	case "function_call":
		endCall(d, item, index)
	case "reasoning":
		endReasoning(d, item)
	case "message":
		endMessage(d, item)
	}
}

func endMessage(d *draft, item object) {
	if !d.itemSaid { // the server sends only whole items
		content, _ := item["content"].([]any)
		for _, part := range content {
			fields, _ := part.(map[string]any)
			d.addText(object(fields).text("text") + object(fields).text("refusal"))
		}
	}
	d.itemSaid = false
}

// endCall takes the item's word for what a call is. One that never gets here was cut off, and cannot be run.
func endCall(d *draft, item object, index *int) {
	call := begunCall(d, index)
	if call == nil {
		call = beginCall(d, item, index)
	}
	call.id = cmp.Or(item.text("call_id"), call.id)
	call.name = cmp.Or(item.text("name"), call.name)
	arguments := cmp.Or(item.text("arguments"), call.arguments.String())
	d.size += max(len(arguments)-call.arguments.Len(), 0) // the rest was counted as it streamed
	call.arguments.Reset()
	call.arguments.WriteString(arguments)
	call.begun = false
	call.whole = item.text("status") == "completed" && isObject(arguments)
}

func endReasoning(d *draft, item object) {
	if !d.itemThought { // the server sends only whole items
		summary, _ := item["summary"].([]any)
		content, _ := item["content"].([]any)
		for _, part := range slices.Concat(summary, content) {
			fields, _ := part.(map[string]any)
			d.speech.newThought = true
			d.addThought(object(fields).text("text"))
		}
	}
	d.itemThought = false
	d.speech.newThought = true
	if item.text("encrypted_content") != "" {
		delete(item, "status") // it is refused as input
		d.addBlock(item)
	}
}
