package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// arguments are those of a call, by name.
type arguments map[string]json.RawMessage

// decode fills an action from a call's arguments, and returns the names of those that it has no use for.
func decode(encoded string, action any) (unknown []string, err error) {
	var given arguments
	if err := json.Unmarshal([]byte(encoded), &given); err != nil && strings.TrimSpace(encoded) != "" {
		if _, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("the arguments are not valid JSON (%w)", err)
		}
		return nil, errors.New("the arguments must be a JSON object")
	}
	wanted := parameters(action)
	taken, unknown := translate(given, wanted)
	for _, p := range wanted {
		value, isGiven := taken[p.name]
		switch {
		case !isGiven && !p.optional:
			return nil, fmt.Errorf("%s is missing", p.name)
		case !isGiven:
		case p.jsonType() == "array":
			inItems, err := p.decodeList(string(value))
			if err != nil {
				return nil, err
			}
			unknown = append(unknown, inItems...)
		case json.Unmarshal(p.retyped(value), p.field.Addr().Interface()) != nil:
			return nil, fmt.Errorf("%s must be of type %s", p.name, p.jsonType())
		}
	}
	return unknown, nil
}

// retyped takes a number or a boolean out of its quotes, and puts a number that is meant as text into them.
func (p parameter) retyped(value json.RawMessage) json.RawMessage {
	if p.jsonType() != "string" {
		return json.RawMessage(strings.ToLower(strings.TrimSuffix(strings.Trim(string(value), `"`), ".0")))
	}
	if p.name != "path" && strings.ContainsAny(string(value[:1]), "-0123456789") {
		return json.RawMessage(`"` + string(value) + `"`)
	}
	return value
}

// decodeList fills a list of strings or of structs. Models also send the list in quotes, a single item without
// the list, or a bare string for an item, which then stands for its first field.
func (p parameter) decodeList(value string) (unknown []string, err error) {
	_ = json.Unmarshal([]byte(value), &value)
	if p.isListOfStrings() {
		if json.Unmarshal([]byte(value), p.field.Addr().Interface()) != nil {
			return nil, fmt.Errorf("%s must be an array of strings", p.name)
		}
		return nil, nil
	}
	if strings.HasPrefix(value, "{") {
		value = "[" + value + "]"
	}
	var items []json.RawMessage
	if json.Unmarshal([]byte(value), &items) != nil {
		return nil, fmt.Errorf("%s must be of type array", p.name)
	}
	p.field.Set(reflect.MakeSlice(p.field.Type(), len(items), len(items)))
	for i, data := range items {
		item := p.field.Index(i)
		if data[0] == '"' && json.Unmarshal(data, item.Field(0).Addr().Interface()) == nil {
			continue
		}
		inItem, err := decode(string(data), item.Addr().Interface())
		if err != nil {
			return nil, fmt.Errorf("item %d of %s: %w", i+1, p.name, err)
		}
		for _, name := range inItem {
			unknown = append(unknown, name+" in "+p.name)
		}
	}
	return unknown, nil
}
