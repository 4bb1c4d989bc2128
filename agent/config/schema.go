package config

import (
	"encoding/json"
	"math"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns a JSON Schema for a settings file. It is made from the types and the tags
// that drive the reader, so the two cannot drift apart.
func Schema() []byte {
	root, err := jsonschema.For[Settings](&jsonschema.ForOptions{TypeSchemas: valueSchemas()})
	if err != nil {
		panic(err) // only a change to the type Settings can cause this
	}
	annotate(root, reflect.ValueOf(defaults()).Elem(), rules{}, true)

	model := root.Properties["model"].Properties
	model["wire"].Enum = append([]any{""}, asList(wireFormats)...)
	model["provider"].Enum = append([]any{""}, asList(presetNames())...)

	// Draft 7 is the newest that the language servers for TOML know.
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "agentd's settings"
	data, _ := json.MarshalIndent(root, "", "  ")
	return data
}

// valueSchemas says what [convert] accepts, where that is not all that the Go type can hold.
func valueSchemas() map[reflect.Type]*jsonschema.Schema {
	const duration = `^\+?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`
	least := new(0.0)
	most := new(float64(math.MaxInt32))
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[int]():           {Type: "integer", Minimum: least, Maximum: most},
		reflect.TypeFor[float64]():       {Type: "number", Minimum: least, Maximum: most},
		reflect.TypeFor[time.Duration](): {Type: "string", Pattern: duration, Examples: []any{"30s", "2m"}},
		reflect.TypeFor[Approval]():      {Type: "string", Enum: asList(Approvals())},
		reflect.TypeFor[EditFormat]():    {Type: "string", Enum: []any{"", string(Replace), string(Patch)}},
		reflect.TypeFor[Effort]():        {Type: "string", Enum: append([]any{""}, asList(Efforts())...)},
		reflect.TypeFor[Network]():       {Enum: []any{NetworkHosts, true, false}},
	}
}

// annotate adds to an inferred schema what the tags and the defaults say. Nothing has a
// default in a table whose keys the user chooses.
func annotate(schema *jsonschema.Schema, value reflect.Value, r rules, hasDefault bool) {
	switch value.Kind() {
	case reflect.Struct:
		// The library names a property after its Go field, and requires each.
		byKey := map[string]*jsonschema.Schema{}
		for _, field := range keyedFields(value.Type()) {
			property := schema.Properties[field.Name]
			annotate(property, value.FieldByIndex(field.Index), r.forField(field), hasDefault)
			byKey[keyOf(field)] = property
		}
		schema.Properties = byKey
		schema.PropertyOrder = nil
		schema.Required = nil
	case reflect.Map:
		annotate(schema.AdditionalProperties, reflect.Zero(value.Type().Elem()), rules{trust: r.trust}, false)
	default:
		annotateValue(schema, r)
		isUnset := value.Kind() == reflect.Pointer || r.least > 0 && value.IsZero()
		if hasDefault && !isUnset {
			schema.Default, _ = json.Marshal(asWritten(value))
		}
	}
}

func annotateValue(schema *jsonschema.Schema, r rules) {
	// The library allows null first for a pointer or a slice, and TOML has no null.
	if len(schema.Types) == 2 {
		schema.Type = schema.Types[1]
		schema.Types = nil
	}
	if schema.Type == "integer" {
		schema.Minimum = new(float64(r.least))
	}
	if schema.Type == "number" && r.least > 0 {
		schema.Minimum = nil
		schema.ExclusiveMinimum = new(0.0)
	}
	switch r.trust {
	case trustNeeded:
		schema.Description = "A workspace's .agentd.toml can set this only after `agentd trust`."
	case trustToRaise:
		schema.Description = "A workspace's .agentd.toml can raise or loosen this only after `agentd trust`."
	}
}

// asWritten returns a value as a settings file has it.
func asWritten(v reflect.Value) any {
	if d, ok := reflect.TypeAssert[time.Duration](v); ok {
		return d.String()
	}
	if v.Kind() != reflect.Slice {
		return v.Interface()
	}
	list := []any{}
	for _, item := range v.Seq2() {
		list = append(list, asWritten(item))
	}
	return list
}

func asList(words []string) []any {
	list := make([]any, len(words))
	for i, word := range words {
		list[i] = word
	}
	return list
}
