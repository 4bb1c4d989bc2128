package provider

import (
	"cmp"
	"encoding/json"

	"github.com/sashabaranov/go-openai"
)

// A responsesEvent is not go-openai's, whose item has no encrypted reasoning and no phase.
type responsesEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Delta    any                            `json:"delta"` // a string, in the events that matter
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
	case openai.ResponseStreamEventOutputItemDone:
		addOutputItem(d, event.Item)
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

// addOutputItem takes an item that is whole. A call counts only then, so one that was cut off
// cannot be run.
func addOutputItem(d *draft, item object) {
	d.phase = cmp.Or(item.text("phase"), d.phase)
	switch item.text("type") {
	case "function_call":
		call := &draftCall{id: item.text("call_id"), name: item.text("name")}
		call.arguments.WriteString(item.text("arguments"))
		d.calls = append(d.calls, call)
		// The arguments were counted as they streamed, unless the server sends only whole items.
		d.wholeArgumentsSize += call.arguments.Len()
		d.size = max(d.size+len(call.name), d.wholeArgumentsSize)
	case "reasoning":
		if item.text("encrypted_content") != "" {
			delete(item, "status") // it is refused as input
			d.addBlock(item)
		}
	}
}
