package provider

import (
	"encoding/json"
	"fmt"

	"agentd/agent/message"
)

// messagesCodec is Anthropic's Messages API. Its Chat Completions endpoint does no
// prompt caching, and its SDK would add 6 MB to the program.
type messagesCodec struct{}

const cacheControl = `"cache_control":{"type":"ephemeral"}`

func (messagesCodec) offer(tool Tool) object {
	return object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Parameters}
}

// appendMessage leaves the last message open, since the results of one step, and any
// text after them, are blocks of one message of the user's. The system prompt opens
// the encoding, as a field of its own.
func (messagesCodec) appendMessage(encoded []byte, m message.Message, previous message.Role) []byte {
	if m.Role == message.System {
		return fmt.Appendf(encoded, `"system":[{"type":"text","text":%s,%s}],`, encode(m.Text()), cacheControl)
	}
	speaker := speakerOf(m.Role)
	switch {
	case previous == "" || previous == message.System:
		encoded = fmt.Appendf(encoded, `"messages":[{"role":%q,"content":[`, speaker)
	case speakerOf(previous) != speaker:
		encoded = fmt.Appendf(encoded, `]},{"role":%q,"content":[`, speaker)
	}
	for _, part := range m.Parts {
		if block := messagesBlock(part); block != nil {
			encoded = appendItem(encoded, block)
		}
	}
	return encoded
}

// speakerOf returns which of the format's two roles a message has.
func speakerOf(role message.Role) message.Role {
	if role == message.Assistant {
		return message.Assistant
	}
	return message.User
}

// messagesBlock returns the content block for a part, or nil if it is not sent.
func messagesBlock(part message.Part) any {
	switch part := part.(type) {
	case message.Text:
		if !isBlank(part.Text) {
			return object{"type": "text", "text": part.Text}
		}
	case message.Image:
		source := object{"type": "base64", "media_type": part.MediaType, "data": part.Data}
		return object{"type": "image", "source": source}
	case message.Reasoning:
		if len(part.Signed) > 0 {
			return part.Signed
		}
	case message.Call:
		return object{"type": "tool_use", "id": part.ID, "name": part.Name, "input": json.RawMessage(part.Arguments)}
	case message.Result:
		return object{"type": "tool_result", "tool_use_id": part.CallID, "content": part.Text}
	}
	return nil
}

// body marks the whole request for the cache. A mark on the last block would have to
// move each step, and so change bytes that were sent before.
func (messagesCodec) body(r request) [][]byte {
	return [][]byte{
		[]byte("{"),
		field("model", r.model),
		field("max_tokens", r.maxOutput),
		[]byte(`"stream":true,` + cacheControl + ","),
		r.temperatureField(),
		r.toolsField,
		r.history,
		[]byte("]}]}"), // closes the last message, the list of messages, and the request
	}
}
