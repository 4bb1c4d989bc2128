package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A piece is a part of what a request shows the model.
type piece struct {
	sent   string // as it went over the wire, by which a cache knows it
	text   string // as the model reads it
	author author
}

type author int

const (
	byAgent author = iota // or by its user
	byModel
	byTool
)

// A prompt is all that a request shows the model, in order.
type prompt []piece

// An item is an entry of a request's input, in OpenAI's Responses format.
type item struct {
	Type, Role             string
	Name, Arguments, Input string
	Content, Output        parts
	Tools                  []definition
}

// parts are a text, which is sent whole or as a list.
type parts string

func (p *parts) UnmarshalJSON(data []byte) error {
	var listed []struct{ Text string }
	if json.Unmarshal(data, &listed) != nil {
		return json.Unmarshal(data, (*string)(p))
	}
	for _, part := range listed {
		*p += parts(part.Text)
	}
	return nil
}

// A definition describes a tool, or a namespace of tools.
type definition struct {
	Name, Description string
	Parameters        object
	Tools             []definition
}

func describe(tools []definition) string {
	var text strings.Builder
	for _, tool := range tools {
		text.WriteString(tool.Name + "\n" + tool.Description + "\n")
		if tool.Parameters != nil {
			text.WriteString(literal(tool.Parameters) + "\n")
		}
		text.WriteString(describe(tool.Tools))
	}
	return text.String()
}

func parsePrompt(body []byte) (prompt, error) {
	var request struct {
		Instructions string
		Tools        []definition
		Input        []item
	}
	// A change to any of these settings loses the cache too.
	var sent struct {
		Model, Instructions, Tools, Reasoning, Text json.RawMessage
		ToolChoice                                  json.RawMessage `json:"tool_choice"`
		CacheKey                                    json.RawMessage `json:"prompt_cache_key"`
		Input                                       []json.RawMessage
	}
	for _, view := range []any{&request, &sent} {
		if err := json.Unmarshal(body, view); err != nil {
			return nil, fmt.Errorf("a request is not in the Responses format: %w", err)
		}
	}
	items := sent.Input
	sent.Input = nil
	pieces := prompt{{sent: literal(sent), text: request.Instructions + describe(request.Tools)}}
	for i, entry := range request.Input {
		p := piece{sent: string(items[i])}
		switch entry.Type {
		case "", "message":
			p.text = string(entry.Content)
			if entry.Role == "assistant" {
				p.author = byModel
			}
		case "additional_tools":
			p.text = describe(entry.Tools)
		case "function_call", "custom_tool_call":
			p.text, p.author = entry.Name+entry.Arguments+entry.Input, byModel
		case "function_call_output", "custom_tool_call_output":
			p.text, p.author = string(entry.Output), byTool
		default:
			return nil, fmt.Errorf("a request holds an item of type %q, which the bench cannot count", entry.Type)
		}
		pieces = append(pieces, p)
	}
	return pieces, nil
}

// results returns the text of each call's result.
func (p prompt) results() (texts []string) {
	for _, piece := range p {
		if piece.author == byTool {
			texts = append(texts, piece.text)
		}
	}
	return texts
}

// extends reports whether p starts with all of an earlier prompt, byte for byte.
func (p prompt) extends(earlier prompt) bool {
	return len(earlier) <= len(p) && slices.Equal(p[:len(earlier)], earlier)
}
