package config

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"time"
)

// Schema returns a JSON Schema for a settings file. It is made from the tags that drive
// the reader, so the two cannot drift apart.
func Schema() []byte {
	root := setting{value: reflect.ValueOf(defaults()).Elem()}.schema()
	// Draft 7 is the newest that the language servers for TOML know.
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "agentd's settings"
	data, _ := json.MarshalIndent(root, "", "  ")
	return data
}

// A setting is a key or a table, as the schema describes it.
type setting struct {
	key   string
	value reflect.Value // its default
	tag   reflect.StructTag
	trust string
	entry bool // it is in a list, or in a table whose keys the user chooses, and so has no default
}

func (s setting) element(t reflect.Type) setting {
	return setting{key: s.key + ".*", value: reflect.Zero(t), trust: s.trust, entry: true}
}

func (s setting) schema() map[string]any {
	t := s.value.Type()
	switch t.Kind() {
	case reflect.Struct:
		properties := map[string]any{}
		for _, f := range reflect.VisibleFields(t) {
			if key := f.Tag.Get("key"); key != "" {
				properties[key] = setting{s.key + "." + key, s.value.FieldByIndex(f.Index), f.Tag, strictest(s.trust, f.Tag.Get("trust")), s.entry}.schema()
			}
		}
		return map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
	case reflect.Map:
		return map[string]any{"type": "object", "additionalProperties": s.element(t.Elem()).schema()}
	}
	schema := s.shape(t)
	if !s.entry && t.Kind() != reflect.Pointer {
		schema["default"] = asWritten(s.value)
	}
	switch s.trust {
	case "needed":
		schema["description"] = "A workspace's .agentd.toml can set this only after `agentd trust`."
	case "lower":
		schema["description"] = "A workspace's .agentd.toml can raise or loosen this only after `agentd trust`."
	}
	return schema
}

// shape says which values [convert] and [validate] accept for a key of type t.
func (s setting) shape(t reflect.Type) map[string]any {
	least, _ := strconv.Atoi(s.tag.Get("min"))
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		return map[string]any{"type": "string", "pattern": `^\+?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`, "examples": []string{"30s", "2m"}}
	case t == reflect.TypeFor[Approval]():
		return map[string]any{"type": "string", "enum": Approvals()}
	case t == reflect.TypeFor[Network]():
		return map[string]any{"enum": []any{NetworkHosts, true, false}}
	case kind == reflect.Pointer:
		return s.shape(t.Elem())
	case kind == reflect.Slice:
		return map[string]any{"type": "array", "items": s.shape(t.Elem())}
	case kind == reflect.Bool:
		return map[string]any{"type": "boolean"}
	case kind == reflect.Int:
		return map[string]any{"type": "integer", "minimum": least, "maximum": math.MaxInt32}
	case kind == reflect.Float64 && least > 0:
		return map[string]any{"type": "number", "exclusiveMinimum": 0, "maximum": math.MaxInt32}
	case kind == reflect.Float64:
		return map[string]any{"type": "number", "minimum": 0, "maximum": math.MaxInt32}
	case s.key == ".model.wire":
		return map[string]any{"type": "string", "enum": []string{"", "chat", "responses", "messages"}}
	case s.key == ".model.provider":
		names := []string{""}
		for _, preset := range Presets() {
			names = append(names, preset.Name)
		}
		return map[string]any{"type": "string", "enum": names}
	}
	return map[string]any{"type": "string"}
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
