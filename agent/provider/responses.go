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
	if m.Role == message.User && hasImage(m) {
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

// responsesContent returns the content of a user's message that has images.
func responsesContent(m message.Message) []any {
	var content []any
	for _, part := range m.Parts {
		switch part := part.(type) {
		case message.Text:
			if !isBlank(part.Text) {
				content = append(content, openai.ResponseInputText{Type: "input_text", Text: part.Text})
			}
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

func (responsesCodec) body(r request) [][]byte {
	const smallestLimit = 16 // that the API takes
	var include []byte
	if r.profile.encryptedReasoning {
		include = field("include", []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent})
	}
	return [][]byte{
		[]byte("{"),
		include,
		r.temperatureField(),
		r.toolsField,
		[]byte(`"input":[`), r.history, []byte("],"),
		field("max_output_tokens", max(r.maxOutput, smallestLimit)),
		field("model", r.model),
		[]byte(`"store":false,"stream":true}`),
	}
}
