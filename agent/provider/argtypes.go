package provider

import (
	"encoding/json"
	"slices"
	"strings"
)

// A valueSchema is as much of a JSON Schema as it takes to give a text its type.
type valueSchema struct {
	Type       any                    `json:"type"` // a word, or a list of them
	AnyOf      []valueSchema          `json:"anyOf"`
	OneOf      []valueSchema          `json:"oneOf"`
	Properties map[string]valueSchema `json:"properties"`
}

// An offeredTool is a tool as any of the formats offers it.
type offeredTool struct {
	Name        string       `json:"name"`
	Parameters  valueSchema  `json:"parameters"`
	InputSchema valueSchema  `json:"input_schema"`
	Function    *offeredTool `json:"function"`
}

// parametersOf returns the schemas of a tool's parameters. They are so seldom needed that they
// are read back from what the model was offered.
func (c *Client) parametersOf(name string) map[string]valueSchema {
	var request struct {
		Tools []offeredTool `json:"tools"`
	}
	// A schema of an unusual shape is an error, but leaves the rest decoded.
	_ = json.Unmarshal([]byte("{"+strings.TrimSuffix(string(c.toolsField), ",")+"}"), &request)
	for _, tool := range request.Tools {
		if tool.Function != nil {
			tool = *tool.Function
		}
		if tool.Name != name {
			continue
		}
		if tool.InputSchema.Properties != nil {
			return tool.InputSchema.Properties
		}
		return tool.Parameters.Properties
	}
	return nil
}

// typedArguments returns as JSON the arguments of a markup in which every value is a text.
func typedArguments(texts map[string]string, parameters map[string]valueSchema) string {
	arguments := object{}
	for key, written := range texts {
		arguments[key] = written
		schema, known := parameters[key]
		if !known || schema.allowsString() {
			continue
		}
		// What is no value of any type stays a text, for the tool to complain of.
		var typed map[string]json.RawMessage
		if json.Unmarshal([]byte(mendJSON(`{"value":`+written+`}`)), &typed) == nil && len(typed) == 1 {
			arguments[key] = typed["value"]
		}
	}
	return string(encode(arguments))
}

func (s valueSchema) allowsString() bool {
	types, _ := s.Type.([]any)
	if s.Type == "string" || slices.Contains(types, "string") {
		return true
	}
	return slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), valueSchema.allowsString)
}
