package provider

import (
	"encoding/json"
	"maps"

	"github.com/sashabaranov/go-openai"

	"agentd/agent/config"
	"agentd/agent/message"
)

// chatCodec is OpenAI's Chat Completions, which nearly every server speaks in a way of its own.
type chatCodec struct{}

// shortReasoningField is where some servers put what most call reasoning_content.
const shortReasoningField = "reasoning"

// A chatMessage is not go-openai's, which omits empty content and lacks the vendors' fields.
type chatMessage struct {
	Role             message.Role      `json:"role"`
	Content          any               `json:"content"` // some servers insist on it, even if empty
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
	Calls            []chatCall        `json:"tool_calls,omitempty"`
	CallID           string            `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func (chatCodec) offer(tool Tool) object {
	return object{"type": openai.ToolTypeFunction, "function": tool}
}

func (chatCodec) appendMessage(encoded []byte, m message.Message, _ message.Role) []byte {
	if m.Role == message.Tool {
		return appendChatResults(encoded, m)
	}
	item := chatMessage{Role: m.Role, Content: chatContent(m)}
	for _, part := range m.Parts {
		switch part := part.(type) {
		case message.Reasoning:
			item.addReasoning(part)
		case message.Call:
			function := openai.FunctionCall{Name: part.Name, Arguments: part.Arguments}
			call := openai.ToolCall{ID: part.ID, Type: openai.ToolTypeFunction, Function: function}
			item.Calls = append(item.Calls, chatCall{ToolCall: call, Extra: part.Extra})
		}
	}
	return appendItem(encoded, item)
}

func appendChatResults(encoded []byte, m message.Message) []byte {
	for _, part := range m.Parts {
		if result, ok := part.(message.Result); ok {
			encoded = appendItem(encoded, chatMessage{Role: m.Role, Content: result.Text, CallID: result.CallID})
		}
	}
	return encoded
}

func (m *chatMessage) addReasoning(part message.Reasoning) {
	if part.Field == shortReasoningField {
		m.Reasoning += part.Text
	} else {
		m.ReasoningContent += part.Text
	}
	if len(part.Signed) > 0 {
		m.ReasoningDetails = append(m.ReasoningDetails, part.Signed)
	}
}

// chatContent is a list only if there is an image, since not every server takes one.
func chatContent(m message.Message) any {
	if !hasImage(m) {
		return m.Text()
	}
	var content []openai.ChatMessagePart
	for _, part := range m.Parts {
		switch part := part.(type) {
		case message.Text:
			if !isBlank(part.Text) {
				content = append(content, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: part.Text})
			}
		case message.Image:
			image := &openai.ChatMessageImageURL{URL: dataURL(part)}
			content = append(content, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: image})
		}
	}
	return content
}

func (chatCodec) fields(r request) object {
	p := r.profile
	fields := object{p.OutputLimitField: r.maxOutput}
	if !p.ReportsUsageUnasked {
		fields["stream_options"] = object{"include_usage": true}
	}
	if p.cachesOnRequest {
		fields["cache_control"] = cacheMark
	}
	maps.Copy(fields, chatThinking(r))
	return fields
}

// chatThinking returns the fields that say how much to think.
func chatThinking(r request) object {
	t := r.thinking
	style := r.profile.EffortStyle
	switch {
	case style == config.EffortGoogle && r.showsThoughts():
		// Google refuses this beside reasoning_effort, so the effort goes in here.
		settings := object{"include_thoughts": true}
		if t.budget > 0 {
			settings["thinking_budget"] = t.budget
		} else if t.level != "" {
			settings["thinking_level"] = t.level
		}
		return object{"extra_body": object{"google": object{"thinking_config": settings}}}
	case t.level == "":
		return nil
	case style == config.EffortObject:
		return object{"reasoning": object{"effort": t.level}}
	case style == config.EffortSwitch && t.off():
		return object{"thinking": object{"type": "disabled"}}
	case style == config.EffortSwitch:
		return object{"thinking": object{"type": "enabled"}, "reasoning_effort": t.level}
	}
	return object{"reasoning_effort": t.level}
}

func (chatCodec) conversation(r request) [][]byte {
	return [][]byte{[]byte(`"messages":[`), r.history, []byte("]")}
}
