package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
)

// messagesFormat is Anthropic's Messages API. Its Chat Completions endpoint does no
// prompt caching, and its SDK would add 6 MB to the program.
type messagesFormat struct{}

const cacheControl = `"cache_control":{"type":"ephemeral"}`

func (messagesFormat) tool(tool Tool) object {
	return object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Parameters}
}

// appendMessage leaves the last message open, since the results of one step, and any
// text after them, are blocks of one message of the user's. The system prompt opens
// the encoding, as a field of its own.
func (messagesFormat) appendMessage(encoded []byte, m Message, before []Message) []byte {
	if m.Role == System {
		return fmt.Appendf(encoded, `"system":[{"type":"text","text":%s,%s}],`, encode(m.Text), cacheControl)
	}
	role := User
	if m.Role == Assistant {
		role = Assistant
	}
	switch n := len(before); {
	case n == 0 || before[n-1].Role == System:
		encoded = fmt.Appendf(encoded, `"messages":[{"role":%q,"content":[`, role)
	case (before[n-1].Role == Assistant) != (role == Assistant):
		encoded = fmt.Appendf(encoded, `]},{"role":%q,"content":[`, role)
	}
	add := func(block any) { encoded = appendItem(encoded, block) }
	if m.Role == Result {
		add(object{"type": "tool_result", "tool_use_id": PlainName(m.CallID), "content": m.Text})
		return encoded
	}
	inOrder(m, func(thought json.RawMessage) { add(thought) },
		func() { add(object{"type": "text", "text": m.Text}) },
		func(call Call) {
			add(object{"type": "tool_use", "id": PlainName(call.ID), "name": call.Name, "input": json.RawMessage(call.Arguments)})
		})
	return encoded
}

// open marks the whole request for the cache. A mark on the last block would have to
// move each step, and so change bytes that were sent before.
func (messagesFormat) open(ctx context.Context, c *Client, h *History, maxOutput int) (events, error) {
	head := fmt.Appendf(nil, `{"model":%s,"max_tokens":%d,"stream":true,%s,`, encode(c.model.Name), maxOutput, cacheControl)
	resp, err := c.post(ctx, c.model.URL()+"/messages", head, c.temperature(), c.tools, h.encoded, []byte("]}]}")) //nolint:bodyclose // it is returned
	if err != nil {
		return nil, err
	}
	return resp.Body.(events), nil
}

type messagesUsage struct {
	Input   *int `json:"input_tokens"` // without the cached ones
	Read    int  `json:"cache_read_input_tokens"`
	Written int  `json:"cache_creation_input_tokens"`
	Output  int  `json:"output_tokens"`
}

type messagesEvent struct {
	Type    string `json:"type"`
	Block   object `json:"content_block"`
	Delta   object `json:"delta"`
	Message struct {
		Usage messagesUsage `json:"usage"`
	} `json:"message"`
	Usage messagesUsage `json:"usage"`
}

func (messagesFormat) decode(s *stream, data []byte) error {
	var event messagesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	u := cmp.Or(event.Usage, event.Message.Usage)
	if u.Input != nil {
		s.usage.Cached, s.usage.CacheWrite = cmp.Or(u.Read, s.usage.Cached), cmp.Or(u.Written, s.usage.CacheWrite)
		s.usage.Prompt = *u.Input + s.usage.Cached + s.usage.CacheWrite
	}
	s.usage.Completion = cmp.Or(u.Output, s.usage.Completion)

	fields := event.Delta
	if event.Type == "content_block_start" {
		fields = event.Block
	}
	field := func(name string) string {
		value, _ := fields[name].(string)
		return value
	}
	switch kind := field("type"); {
	case kind == "text", kind == "text_delta":
		s.say(field("text"))
	case kind == "thinking", kind == "redacted_thinking":
		s.addThought(fields)
	case (kind == "thinking_delta" || kind == "signature_delta") && len(s.thoughts) > 0:
		delete(fields, "type")
		s.extend(s.thoughts[len(s.thoughts)-1], fields, "thinking", "signature")
	case kind == "tool_use":
		s.calls, s.size = append(s.calls, &partialCall{Call: Call{ID: field("id"), Name: field("name")}}), s.size+len(field("name"))
	case kind == "input_json_delta" && len(s.calls) > 0:
		s.calls[len(s.calls)-1].arguments.WriteString(field("partial_json"))
		s.size += len(field("partial_json"))
	case field("stop_reason") != "":
		words := map[string]string{"max_tokens": "length", "model_context_window_exceeded": "length", "refusal": "content_filter"}
		s.finish = cmp.Or(words[field("stop_reason")], "stop")
	}
	return nil
}
