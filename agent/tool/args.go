package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A parameter is an exported field of an action. Its json tag gives its name, and
// "omitzero" there makes it optional; its doc tag describes it to the model.
type parameter struct {
	name, doc string
	optional  bool
	field     reflect.Value
}

func parameters(action any) []parameter {
	v := reflect.ValueOf(action).Elem()
	var all []parameter
	for _, f := range reflect.VisibleFields(v.Type()) {
		if tag := f.Tag.Get("json"); tag != "" {
			name, optional := strings.CutSuffix(tag, ",omitzero")
			all = append(all, parameter{name, f.Tag.Get("doc"), optional, v.FieldByIndex(f.Index)})
		}
	}
	return all
}

func (p parameter) jsonType() string {
	switch p.field.Kind() {
	case reflect.Int:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.Bool:
		return "boolean"
	case reflect.Slice:
		return "array"
	default:
		return "string"
	}
}

// schema returns the JSON Schema of an action's parameters. They keep their
// order, since models tend to write them in the order given.
func schema(action any) any {
	var properties []string
	required := []string{}
	for _, p := range parameters(action) {
		property := fmt.Sprintf(`%q:{"type":%q`, p.name, p.jsonType())
		if p.doc != "" {
			property += fmt.Sprintf(`,"description":%q`, p.doc)
		}
		if p.field.Kind() == reflect.Slice {
			items, _ := json.Marshal(schema(reflect.New(p.field.Type().Elem()).Interface()))
			property += `,"items":` + string(items)
		}
		properties = append(properties, property+"}")
		if !p.optional {
			required = append(required, p.name)
		}
	}
	return map[string]any{"type": "object", "properties": json.RawMessage("{" + strings.Join(properties, ",") + "}"), "required": required}
}

func signature(action Action) string {
	var names []string
	for _, p := range parameters(action) {
		if p.optional {
			p.name += "?"
		}
		names = append(names, p.name)
	}
	return strings.Join(names, ", ")
}

// decode fills an action from a call's arguments. It ignores those that the tool
// does not have, and takes a number or a boolean in quotes.
func decode(arguments string, action any) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(arguments), &given); err != nil && strings.TrimSpace(arguments) != "" {
		if _, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("the arguments are not valid JSON (%w)", err)
		}
		return errors.New("the arguments must be a JSON object")
	}
	for _, p := range parameters(action) {
		value := string(given[p.name])
		if value == "" || value == "null" {
			if p.optional {
				continue
			}
			return fmt.Errorf("%s is missing", p.name)
		}
		if p.field.Kind() == reflect.Slice {
			if err := p.decodeList(value); err != nil {
				return err
			}
			continue
		}
		if p.field.Kind() != reflect.String {
			value = strings.TrimSuffix(strings.Trim(value, `"`), ".0")
		}
		if json.Unmarshal([]byte(value), p.field.Addr().Interface()) != nil {
			return fmt.Errorf("%s must be of type %s", p.name, p.jsonType())
		}
	}
	return nil
}

// decodeList fills a list of structs. Models also send the list in quotes, or a bare
// string for an item, which then stands for its first field.
func (p parameter) decodeList(value string) error {
	_ = json.Unmarshal([]byte(value), &value)
	var items []json.RawMessage
	if json.Unmarshal([]byte(value), &items) != nil {
		return fmt.Errorf("%s must be of type array", p.name)
	}
	p.field.Set(reflect.MakeSlice(p.field.Type(), len(items), len(items)))
	for i, data := range items {
		item := p.field.Index(i)
		if data[0] == '"' && json.Unmarshal(data, item.Field(0).Addr().Interface()) == nil {
			continue
		}
		if err := decode(string(data), item.Addr().Interface()); err != nil {
			return fmt.Errorf("item %d of %s: %w", i+1, p.name, err)
		}
	}
	return nil
}
