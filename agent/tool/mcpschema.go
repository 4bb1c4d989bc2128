package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/internal/text"
)

// resolve returns nil for a schema that cannot be used, which leaves the check to the server.
func resolve(data []byte) *jsonschema.Resolved {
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

type object = map[string]any

// offerable returns a server's schema as providers take it, since one that they refuse would
// fail every request: an object with properties, and no choice at its top.
func offerable(data []byte) object {
	schema, properties := object{}, object{}
	if bytes.HasPrefix(data, []byte("{")) {
		_ = json.Unmarshal(data, &schema)
	}
	var parts []any
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		branches, _ := schema[key].([]any)
		parts = append(parts, branches...)
	}
	for _, part := range append(parts, schema) {
		fields, _ := part.(object)
		more, _ := fields["properties"].(object)
		maps.Copy(properties, more)
	}
	for _, refused := range []string{"$schema", "$ref", "anyOf", "oneOf", "allOf", "not", "enum"} {
		delete(schema, refused)
	}
	schema["type"], schema["properties"] = "object", properties
	mend(schema)
	return schema
}

// mend sets right the slips that schemas written by hand tend to have.
func mend(node any) {
	schema, ok := node.(object)
	if !ok {
		return
	}
	if _, isList := schema["required"].([]any); !isList {
		delete(schema, "required")
	}
	if name, ok := schema["type"].(string); ok {
		name = cmp.Or(map[string]string{"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}[name], name)
		if schema["type"] = name; !slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object", "null"}, name) {
			delete(schema, "type")
		} else if name == "array" && schema["items"] == nil {
			schema["items"] = object{}
		}
	}
	mend(schema["items"])
	for _, key := range []string{"properties", "$defs", "definitions", "anyOf", "oneOf", "allOf"} {
		named, _ := schema[key].(object)
		listed, _ := schema[key].([]any)
		for _, child := range slices.AppendSeq(slices.Clip(listed), maps.Values(named)) {
			mend(child)
		}
	}
}
