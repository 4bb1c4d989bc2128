package tool

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/internal/schemas"
	"agentd/internal/text"
)

type object = map[string]any

// resolve returns nil for a schema that cannot be used, which leaves the check to the server.
func resolve(data []byte) *jsonschema.Resolved {
	// The model is offered null for what is nullable, so the check must take it.
	var loose object
	if bytes.Contains(data, []byte(`"nullable"`)) && json.Unmarshal(data, &loose) == nil {
		mend(loose)
		data, _ = json.Marshal(loose)
	}
	var s jsonschema.Schema
	if !bytes.HasPrefix(data, []byte("{")) || json.Unmarshal(data, &s) != nil {
		return nil
	}
	// References can go round in a circle, and the validator would follow until the process died.
	if text.Mentions(string(data), `"$ref"`, `"$dynamicRef"`) {
		s = jsonschema.Schema{Required: s.Required}
	}
	resolved, err := s.Resolve(nil)
	if err != nil || s.Schema != "" && !text.Mentions(s.Schema, "draft-07/schema#", "2020-12") {
		return nil
	}
	return resolved
}

// offerable returns a server's schema as providers take it, since one that they refuse would
// fail every request: an object with properties, and no choice or reference at its top.
func offerable(data []byte) object {
	var top object
	if json.Unmarshal(data, &top) != nil || top == nil {
		top = object{}
	}
	properties := object{}
	for _, part := range slices.Backward(schemas.Parts(top, top)) {
		more, _ := part["properties"].(object)
		maps.Copy(properties, more)
	}
	if reference, ok := top["$ref"].(string); ok && top["required"] == nil {
		meant, _ := schemas.Follow(top, reference).(object)
		top["required"] = meant["required"]
	}
	for _, refused := range []string{"$schema", "$ref", "anyOf", "oneOf", "allOf", "not", "enum", "const", "nullable"} {
		delete(top, refused)
	}
	top["type"] = "object"
	top["properties"] = properties
	mend(top)
	eachSchema(top, func(part object) { dropLooseEnds(top, part) })
	return top
}

// dropLooseEnds takes out the names in a part of a schema that stand for nothing.
func dropLooseEnds(top, part object) {
	if reference, ok := part["$ref"].(string); ok && !isSchema(schemas.Follow(top, reference)) {
		delete(part, "$ref")
	}
	properties, hasProperties := part["properties"].(object)
	if required, ok := part["required"].([]any); ok && hasProperties {
		part["required"] = slices.DeleteFunc(slices.Clone(required), func(name any) bool { return properties[name.(string)] == nil })
	}
}

// mend sets right what a schema has from OpenAPI, an old draft or a generator, and the slips of
// one written by hand.
func mend(top object) {
	eachSchema(top, func(part object) {
		mendOldDraft(part)
		mendType(part)
		maps.DeleteFunc(part, func(keyword string, value any) bool { return !shapeOf(keyword).fits(value) })
	})
}

// eachSchema visits a schema, and then those that are inside it after that visit.
func eachSchema(node any, visit func(object)) {
	part, ok := node.(object)
	if !ok {
		return
	}
	visit(part)
	for keyword, value := range part {
		var inner []any
		switch shapeOf(keyword) {
		case oneSchema:
			inner = []any{value}
		case schemaList:
			inner, _ = value.([]any)
		case namedSchemas:
			named, _ := value.(object)
			inner = slices.Collect(maps.Values(named))
		}
		for _, node := range inner {
			eachSchema(node, visit)
		}
	}
}

// mendOldDraft rewrites the keywords to which the present draft gives another shape.
func mendOldDraft(part object) {
	if tuple, ok := part["items"].([]any); ok {
		part["prefixItems"] = tuple
		delete(part, "items")
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if part[exclusive] == true {
			part[exclusive] = part[bound]
			delete(part, bound)
		}
	}
	// A property that is given as a bare type, or as nothing, still has a name for the model to use.
	properties, _ := part["properties"].(object)
	for name, property := range properties {
		if !isSchema(property) {
			properties[name] = object{"type": property}
		}
	}
}

func mendType(part object) {
	names := schemas.Types(part)
	if len(names) > 0 && part["nullable"] == true && !slices.Contains(names, "null") {
		names = append(names, "null")
	}
	if slices.Contains(names, "array") && !isSchema(part["items"]) {
		part["items"] = object{}
	}
	switch len(names) {
	case 0:
		delete(part, "type")
	case 1:
		part["type"] = names[0]
	default:
		var list []any
		for _, name := range names {
			list = append(list, name)
		}
		part["type"] = list
	}
}
