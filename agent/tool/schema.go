package tool

import (
	"encoding/json"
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

func (p parameter) isListOfStrings() bool { return p.field.Type() == reflect.TypeFor[[]string]() }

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
		if p.isListOfStrings() {
			property += `,"items":{"type":"string"}`
		} else if p.field.Kind() == reflect.Slice {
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
