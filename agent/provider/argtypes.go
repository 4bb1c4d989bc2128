package provider

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// TypeArguments gives a call's arguments the types that a JSON Schema wants, at any depth, where
// the model has only got the quotes wrong. What can be no value of such a type stays as it is,
// for the tool to complain of. Numbers are a [json.Number], so that a large id is not rounded.
//
// unknown has the paths of the arguments of which the schema says nothing.
func TypeArguments(arguments map[string]any, schema []byte) (unknown []string) {
	var root any
	_ = decodeExactly(string(schema), &root) // without a schema, any value fits
	t := typist{root: root}
	t.typeFields(arguments, root, "")
	slices.Sort(t.unknown)
	return t.unknown
}

// typedArguments returns as JSON the arguments of a markup in which every value is a text.
func typedArguments(texts map[string]string, schema any) string {
	t := typist{root: schema}
	arguments := map[string]any{}
	for key, written := range texts {
		arguments[key] = written
	}
	for key, written := range texts {
		// Such a markup has no other way to give a list or a number to a parameter that takes anything.
		field, _ := t.fieldSchema(schema, arguments, key)
		if value, ok := valueIn(written); ok && field != nil && t.allowsAnything(field) {
			arguments[key] = value
		}
	}
	t.typeFields(arguments, schema, "")
	return string(encode(arguments))
}

// An offeredTool is a tool as any of the formats offers it.
type offeredTool struct {
	Name        string       `json:"name"`
	Parameters  any          `json:"parameters"`
	InputSchema any          `json:"input_schema"`
	Function    *offeredTool `json:"function"`
}

// parametersOf returns the schema of a tool's parameters. It is so seldom needed that it is
// read back from what the model was offered.
func (c *Client) parametersOf(name string) any {
	var request struct {
		Tools []offeredTool `json:"tools"`
	}
	_ = decodeExactly("{"+strings.TrimSuffix(string(c.toolsField), ",")+"}", &request)
	for _, tool := range request.Tools {
		if tool.Function != nil {
			tool = *tool.Function
		}
		if tool.Name != name {
			continue
		}
		if tool.InputSchema != nil {
			return tool.InputSchema
		}
		return tool.Parameters
	}
	return nil
}

// A typist gives values the types of the parts of one schema.
type typist struct {
	root    any // where references start
	unknown []string
}

func (t *typist) typed(value, schema any, path string) any {
	if !t.allows(schema, typeOf(value)) {
		others := otherReadings(value)
		if i := slices.IndexFunc(others, func(other any) bool { return t.allows(schema, typeOf(other)) }); i >= 0 {
			value = others[i]
		}
	}
	switch value := value.(type) {
	case map[string]any:
		t.typeFields(value, schema, path+".")
	case []any:
		for i, item := range value {
			value[i] = t.typed(item, t.itemSchema(schema, i), path+"[]")
		}
	}
	return value
}

func (t *typist) typeFields(fields map[string]any, schema any, prefix string) {
	for key, value := range fields {
		field, expected := t.fieldSchema(schema, fields, key)
		if !expected && !slices.Contains(t.unknown, prefix+key) {
			t.unknown = append(t.unknown, prefix+key)
		}
		if field != nil {
			fields[key] = t.typed(value, field, prefix+key)
		}
	}
}

// otherReadings returns what else the model may have meant by a value, the nearest first.
func otherReadings(value any) []any {
	switch value := value.(type) {
	case string:
		if spelled, ok := valueIn(value); ok {
			return []any{spelled, withoutZeroFraction(spelled)}
		}
	case json.Number, bool:
		return []any{withoutZeroFraction(value), fmt.Sprint(value)}
	}
	return nil
}

// valueIn returns the value that a text spells.
func valueIn(written string) (value any, ok bool) {
	var wrapped map[string]any
	mended := mendJSON(`{"value":` + written + `}`)
	if !json.Valid([]byte(mended)) || decodeExactly(mended, &wrapped) != nil || len(wrapped) != 1 {
		return nil, false
	}
	return wrapped["value"], true
}

// withoutZeroFraction makes 7 of 7.0.
func withoutZeroFraction(value any) any {
	number, ok := value.(json.Number)
	if !ok {
		return value
	}
	whole, fraction, _ := strings.Cut(string(number), ".")
	if strings.Trim(fraction, "0") != "" {
		return value
	}
	return json.Number(whole)
}

func decodeExactly(data string, target any) error {
	decoder := json.NewDecoder(strings.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(target)
}
