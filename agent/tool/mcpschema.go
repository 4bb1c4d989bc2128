package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/internal/text"
)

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
	for _, refused := range []string{"$schema", "$ref", "anyOf", "oneOf", "allOf", "not", "enum", "nullable"} {
		delete(schema, refused)
	}
	schema["type"], schema["properties"] = "object", properties
	mend(schema)
	return schema
}

// What a keyword of JSON Schema holds. Any other keyword is left out, since Claude can refuse it.
var (
	schemaKeywords      = strings.Fields("items additionalProperties additionalItems contains propertyNames not if then else unevaluatedItems unevaluatedProperties anyOf oneOf allOf prefixItems")
	namedSchemaKeywords = strings.Fields("properties patternProperties dependentSchemas $defs definitions")
	valueKeywords       = strings.Fields(`$ref $anchor $id title description default examples deprecated readOnly writeOnly
		type enum const format pattern minLength maxLength contentEncoding contentMediaType
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems minContains maxContains
		required dependentRequired minProperties maxProperties`)
)

var pythonTypes = map[string]string{"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}

// mend sets right what a schema has from OpenAPI or a generator, and the slips of one written by hand.
func mend(node any) {
	if list, ok := node.([]any); ok {
		for _, item := range list {
			mend(item)
		}
	}
	schema, ok := node.(object)
	if !ok {
		return
	}
	if _, isList := schema["required"].([]any); !isList {
		delete(schema, "required")
	}
	mendType(schema)
	for keyword, value := range schema {
		switch {
		case slices.Contains(schemaKeywords, keyword):
			mend(value)
		case slices.Contains(namedSchemaKeywords, keyword):
			named, _ := value.(object)
			mend(slices.Collect(maps.Values(named)))
		case !slices.Contains(valueKeywords, keyword):
			delete(schema, keyword)
		}
	}
}

func mendType(schema object) {
	name, ok := schema["type"].(string)
	if !ok {
		return
	}
	name = cmp.Or(pythonTypes[name], name)
	schema["type"] = name
	if name == "array" && schema["items"] == nil {
		schema["items"] = object{}
	}
	switch {
	case !slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object", "null"}, name):
		delete(schema, "type")
	case schema["nullable"] == true && name != "null":
		schema["type"] = []any{name, "null"}
	}
}
