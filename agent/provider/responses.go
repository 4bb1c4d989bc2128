package provider

import (
	"github.com/sashabaranov/go-openai"

	"agentd/agent/message"
)

// responsesCodec is OpenAI's Responses API, with nothing stored at the provider.
type responsesCodec struct{}

func (responsesCodec) offer(tool Tool) object {
	return object{
		"type":        openai.ToolTypeFunction,
		"name":        tool.Name,
		"description": tool.Description,
		"parameters":  tool.Parameters,
		"strict":      false, // the default would make every optional argument required
	}
}

func (responsesCodec) appendMessage(encoded []byte, m message.Message, _ message.Role) []byte {
	if hasImage(m) {
		if result, ok := m.Parts[0].(message.Result); ok {
			return appendItem(encoded, object{"type": "function_call_output", "call_id": result.CallID, "output": responsesContent(m)})
		}
		return appendItem(encoded, openai.ResponseInputMessage{Role: string(m.Role), Content: responsesContent(m)})
	}
	for _, part := range m.Parts {
		if item := responsesItem(m.Role, part); item != nil {
			encoded = appendItem(encoded, item)
		}
	}
	return encoded
}

// responsesItem returns the input item for a part, or nil if it is not sent.
func responsesItem(role message.Role, part message.Part) any {
	switch part := part.(type) {
	case message.Text:
		if isBlank(part.Text) {
			return nil
		}
		item := object{"role": role, "content": part.Text}
		if part.Phase != "" {
			item["phase"] = part.Phase
		}
		return item
	case message.Reasoning:
		if len(part.Signed) > 0 {
			return part.Signed
		}
	case message.Call:
		return object{"type": "function_call", "call_id": part.ID, "name": part.Name, "arguments": part.Arguments}
	case message.Result:
		return object{"type": "function_call_output", "call_id": part.CallID, "output": part.Text}
	}
	return nil
}

// responsesContent returns the content of a message that has images.
func responsesContent(m message.Message) []any {
	var content []any
	for _, part := range m.Parts {
		switch part := part.(type) {
		case message.Text:
			if !isBlank(part.Text) {
				content = append(content, openai.ResponseInputText{Type: "input_text", Text: part.Text})
			}
		case message.Result:
			content = append(content, openai.ResponseInputText{Type: "input_text", Text: part.Text})
		case message.Image:
			content = append(content, openai.ResponseInputImage{
				Type:     "input_image",
				Detail:   string(openai.ImageURLDetailAuto),
				ImageURL: dataURL(part),
			})
		}
	}
	return content
}

func (responsesCodec) fields(r request) object {
	const smallestLimit = 16 // that the API takes
	fields := object{"max_output_tokens": max(r.maxOutput, smallestLimit), "store": false}
	if r.profile.encryptedReasoning {
		fields["include"] = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	reasoning := object{}
	if r.thinking.level != "" {
		reasoning["effort"] = r.thinking.level
	}
	if r.showsThoughts() {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		fields["reasoning"] = reasoning
	}
	return fields
}

func (responsesCodec) conversation(r request) [][]byte {
	return [][]byte{[]byte(`"input":[`), r.history, []byte("]")}
}
