package provider

import (
	"bytes"
	"encoding/json"
	"fmt"

	"agentd/agent/message"
)

// messagesCodec is Anthropic's Messages API. Its Chat Completions endpoint does no
// prompt caching, and its SDK would add 6 MB to the program.
type messagesCodec struct{}

// cacheMark has Claude cache all up to where it stands.
var cacheMark = json.RawMessage(`{"type":"ephemeral"}`)

func (messagesCodec) offer(tool Tool) object {
	return object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Parameters}
}

// appendMessage leaves the last message open, since the results of one step, and any
// text after them, are blocks of one message of the user's. The system prompt opens
// the encoding, as a field of its own.
func (messagesCodec) appendMessage(encoded []byte, m message.Message, previous message.Role) []byte {
	if m.Role == message.System {
		return fmt.Appendf(encoded, `"system":[{"type":"text","text":%s,"cache_control":%s}],`, encode(m.Text()), cacheMark)
	}
	speaker := speakerOf(m.Role)
	switch {
	case previous == "" || previous == message.System:
		encoded = fmt.Appendf(encoded, `"messages":[{"role":%q,"content":[`, speaker)
	case speakerOf(previous) != speaker:
		encoded = fmt.Appendf(encoded, `]},{"role":%q,"content":[`, speaker)
	}
	if m.Role == message.Tool && hasImage(m) {
		return appendItem(encoded, resultWithImages(m))
	}
	for _, part := range m.Parts {
		if block := messagesBlock(part); block != nil {
			encoded = appendItem(encoded, block)
		}
	}
	return encoded
}

func resultWithImages(m message.Message) object {
	result, _ := m.Parts[0].(message.Result)
	content := []any{object{"type": "text", "text": result.Text}}
	for _, image := range m.Images() {
		content = append(content, messagesBlock(image))
	}
	return object{"type": "tool_result", "tool_use_id": result.CallID, "content": content}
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

// fields marks the whole request for the cache, so that no mark has to move with each step.
func (messagesCodec) fields(r request) object {
	p := r.profile
	fields := object{"max_tokens": r.maxOutput}
	if !p.CachesByBlock {
		fields["cache_control"] = cacheMark
	}
	if p.modelInPath {
		fields["anthropic_version"] = "vertex-2023-10-16" // Google takes it here, and the model in the address
	}
	if thinking := messagesThinking(r); thinking != nil {
		fields["thinking"] = thinking
	}
	if t := r.thinking; t.level != "" && t.budget == 0 && !t.off() {
		fields["output_config"] = object{"effort": t.level}
	}
	return fields
}

// messagesThinking returns the field that turns thinking on or off, or nil.
func messagesThinking(r request) object {
	const leastBudget = 1024
	t := r.thinking
	switch {
	case t.betweenTools:
		return object{"type": "between_tools"}
	case t.off():
		return object{"type": "disabled"}
	case t.budget > 0 && r.maxOutput >= 2*leastBudget:
		return object{"type": "enabled", "budget_tokens": min(t.budget, r.maxOutput-leastBudget)}
	case t.budget > 0 || !t.expected:
		return nil
	case r.showsThoughts():
		// Otherwise the blocks are empty, and with them what the model says between its calls.
		return object{"type": "adaptive", "display": "summarized"}
	}
	return object{"type": "adaptive"}
}

func (messagesCodec) conversation(r request) [][]byte {
	closeAll := []byte("]}]") // the last message's content, the message, and the list of them
	if !r.profile.CachesByBlock {
		return [][]byte{r.history, closeAll}
	}
	lastBlockOpen := bytes.TrimSuffix(r.history, []byte("}"))
	return [][]byte{lastBlockOpen, fmt.Appendf(nil, `,"cache_control":%s}`, encode(cacheMark)), closeAll}
}
