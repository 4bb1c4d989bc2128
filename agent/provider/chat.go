package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/sashabaranov/go-openai"
)

// chatFormat is OpenAI's Chat Completions, which nearly every server speaks in a way of its own.
type chatFormat struct{}

type chatMessage struct {
	Role      Role              `json:"role"`
	Content   string            `json:"content"` // some servers insist on it, even if empty
	Reasoning string            `json:"reasoning_content,omitempty"`
	Thinking  string            `json:"reasoning,omitempty"`
	Details   []json.RawMessage `json:"reasoning_details,omitempty"`
	Calls     []chatCall        `json:"tool_calls,omitempty"`
	CallID    string            `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	ID       string              `json:"id"`
	Type     openai.ToolType     `json:"type"`
	Function openai.FunctionCall `json:"function"`
	Extra    json.RawMessage     `json:"extra_content,omitempty"`
}

func (chatFormat) tool(tool Tool) object {
	return object{"type": openai.ToolTypeFunction, "function": tool}
}

func (chatFormat) appendMessage(encoded []byte, m Message, _ []Message) []byte {
	wire := chatMessage{Role: m.Role, Content: m.Text, Reasoning: m.Reasoning, CallID: m.CallID}
	if m.Variant == "reasoning" {
		wire.Reasoning, wire.Thinking = "", m.Reasoning
	}
	for _, thought := range m.Thoughts {
		wire.Details = append(wire.Details, thought.Data)
	}
	for _, call := range m.Calls {
		wire.Calls = append(wire.Calls, chatCall{call.ID, openai.ToolTypeFunction, openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}, call.Extra})
	}
	return appendItem(encoded, wire)
}

func (chatFormat) open(ctx context.Context, c *Client, h *History, maxOutput int) (events, error) {
	// OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
	limit := "max_tokens"
	if provider := c.model.Preset().Name; provider == "openai" || provider == "azure" {
		limit = "max_completion_tokens"
	}
	client := c.openAI("messages", fmt.Appendf(nil, `%q:%d,`, limit, maxOutput), c.temperature(), c.tools, []byte(`"messages":[`), h.encoded, []byte("]"))
	return client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{Model: c.model.Name, StreamOptions: &openai.StreamOptions{IncludeUsage: true}})
}

type chatChunk struct {
	ID      string `json:"id"`
	Choices []struct {
		Delta struct {
			Content   string      `json:"content"`
			Refusal   string      `json:"refusal"`
			Reasoning string      `json:"reasoning_content"`
			Thinking  string      `json:"reasoning"`
			Details   []object    `json:"reasoning_details"`
			Calls     []callDelta `json:"tool_calls"`
		} `json:"delta"`
		Finish string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int      `json:"prompt_tokens"`
		Completion int      `json:"completion_tokens"`
		Total      int      `json:"total_tokens"`
		Hits       int      `json:"prompt_cache_hit_tokens"`
		Cost       *float64 `json:"cost"`
		In         details  `json:"prompt_tokens_details"`
		Out        details  `json:"completion_tokens_details"`
	} `json:"usage"`
}

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // a string, or from some servers an object
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

func (chatFormat) decode(s *stream, event []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(event, &chunk); err != nil {
		return err
	}
	s.id = cmp.Or(s.id, chunk.ID)
	if u := chunk.Usage; u != nil {
		// Gemini bills its thinking, but counts it in the total alone.
		unlisted := max(u.Total-u.Prompt-u.Completion, 0)
		if u.Completion < 0 {
			unlisted = 0
		}
		s.usage = Usage{
			Prompt: u.Prompt, Completion: u.Completion + unlisted, Cost: u.Cost,
			Cached: cmp.Or(u.In.Cached, u.Hits), CacheWrite: u.In.Written, Reasoning: cmp.Or(u.Out.Reasoning, unlisted),
		}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	s.say(choice.Delta.Content + choice.Delta.Refusal)
	if choice.Delta.Reasoning == "" && choice.Delta.Thinking != "" {
		s.variant = "reasoning"
	}
	s.think(cmp.Or(choice.Delta.Reasoning, choice.Delta.Thinking))
	for _, detail := range choice.Delta.Details {
		s.addDetail(detail)
	}
	for _, delta := range choice.Delta.Calls {
		s.addCall(delta)
	}
	s.finish = cmp.Or(choice.Finish, s.finish)
	return nil
}

// addDetail takes a piece of OpenRouter's reasoning_details. Text comes in pieces, and
// its signature holds only for the whole.
func (s *stream) addDetail(piece object) {
	if n := len(s.thoughts); n > 0 && piece["type"] != "reasoning.encrypted" {
		if last := s.thoughts[n-1]; fmt.Sprint(last.fields["type"], last.fields["index"]) == fmt.Sprint(piece["type"], piece["index"]) {
			maps.DeleteFunc(piece, func(_ string, value any) bool { return value == nil || value == "" })
			s.extend(last, piece, "text", "summary")
			return
		}
	}
	s.addThought(piece)
}

func (s *stream) addCall(delta callDelta) {
	call := s.continued(delta)
	if call == nil {
		call = &partialCall{index: delta.Index}
		s.calls = append(s.calls, call)
	}
	call.ID, call.Name = cmp.Or(call.ID, delta.ID), cmp.Or(call.Name, delta.Function.Name)
	if bytes.HasPrefix(delta.Extra, []byte("{")) {
		call.Extra = delta.Extra
	}
	var piece string
	if json.Unmarshal(delta.Function.Arguments, &piece) != nil {
		piece = string(delta.Function.Arguments)
	}
	call.arguments.WriteString(piece)
	s.size += len(delta.ID) + len(delta.Extra) + len(delta.Function.Name) + len(piece)
}

// continued returns the call that delta adds to, or nil if it starts one. Some
// servers send no index, and some the same index or id for every call.
func (s *stream) continued(delta callDelta) *partialCall {
	for _, call := range slices.Backward(s.calls) {
		switch {
		case delta.Index != nil && call.index != nil && *delta.Index != *call.index:
		case delta.ID != "" && call.ID != "" && delta.ID != call.ID:
		case delta.ID != "" && len(delta.Function.Arguments) <= len(`""`):
			return call // it only repeats the call's heading
		case delta.Function.Name != "" && call.Name != "" && json.Valid([]byte(call.arguments.String())):
			return nil
		default:
			return call
		}
	}
	return nil
}
