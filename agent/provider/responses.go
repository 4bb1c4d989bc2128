package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// responsesFormat is OpenAI's Responses API, with nothing stored at the provider.
type responsesFormat struct{}

func (responsesFormat) tool(tool Tool) object {
	// Strict is the default here, and would make every optional argument required.
	return object{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Parameters, "strict": false}
}

func (responsesFormat) appendMessage(encoded []byte, m Message, _ []Message) []byte {
	add := func(item any) { encoded = appendItem(encoded, item) }
	if m.Role == Result {
		add(object{"type": "function_call_output", "call_id": PlainName(m.CallID), "output": m.Text})
		return encoded
	}
	inOrder(m, func(thought json.RawMessage) { add(thought) },
		func() {
			item := object{"role": m.Role, "content": m.Text}
			if m.Variant != "" {
				item["phase"] = m.Variant
			}
			add(item)
		},
		func(call Call) {
			add(object{"type": "function_call", "call_id": PlainName(call.ID), "name": call.Name, "arguments": call.Arguments})
		})
	return encoded
}

func (responsesFormat) open(ctx context.Context, c *Client, h *History, maxOutput int) (events, error) {
	request := openai.CreateResponseRequest{Model: c.model.Name, Store: new(false), MaxOutputTokens: max(maxOutput, 16)}
	if !strings.HasPrefix(c.model.Name, "gpt-4") { // which does not reason, and refuses this
		request.Include = []openai.ResponseInclude{"reasoning.encrypted_content"}
	}
	return c.openAI("input", c.temperature(), c.tools, []byte(`"input":[`), h.encoded, []byte("]")).CreateResponseStream(ctx, request)
}

type responsesEvent struct {
	complaint        // of the event "error"
	Delta     any    `json:"delta"`
	Item      object `json:"item"`
	Response  struct {
		Error      complaint `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage *struct {
			Input  int     `json:"input_tokens"`
			Output int     `json:"output_tokens"`
			In     details `json:"input_tokens_details"`
			Out    details `json:"output_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

func (responsesFormat) decode(s *stream, data []byte) error {
	var event responsesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	if u := event.Response.Usage; u != nil {
		s.usage = Usage{Prompt: u.Input, Completion: u.Output, Cached: u.In.Cached, CacheWrite: u.In.Written, Reasoning: u.Out.Reasoning}
	}
	delta, _ := event.Delta.(string)
	field := func(name string) string {
		value, _ := event.Item[name].(string)
		return value
	}
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		s.say(delta)
	case "response.output_item.done":
		// A call counts only once it is whole, so one that was cut off cannot be run.
		if field("type") == "function_call" {
			call := &partialCall{Call: Call{ID: field("call_id"), Name: field("name")}}
			call.arguments.WriteString(field("arguments"))
			s.callsSize += call.arguments.Len() // they may have been counted already, as they streamed
			s.calls, s.size = append(s.calls, call), max(s.size+len(call.Name), s.callsSize)
		} else if field("type") == "reasoning" && field("encrypted_content") != "" {
			delete(event.Item, "status")
			s.addThought(event.Item)
		}
		s.variant = cmp.Or(field("phase"), s.variant)
	case "response.completed":
		s.finish = "stop"
	case "response.incomplete":
		s.finish = cmp.Or(map[string]string{"content_filter": "content_filter"}[event.Response.Incomplete.Reason], "length")
	case "response.failed":
		return &event.Response.Error
	case "error":
		return &event.complaint
	default:
		s.size += len(delta)
	}
	return nil
}
