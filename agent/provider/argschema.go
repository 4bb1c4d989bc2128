package provider

import (
	"encoding/json"
	"slices"
	"strings"

	"agentd/internal/schemas"
)

// What a JSON Schema says of the type of a value, and of the values inside it.

// typeOf returns the name that JSON Schema has for the type of a decoded value.
func typeOf(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if strings.ContainsAny(string(value), ".eE") {
			return "number"
		}
		return "integer"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// allows reports whether some value of a type could fit a schema.
func (t *typist) allows(node any, typeName string) bool {
	byReference := map[string]bool{} // each is followed once, since they may go round in a circle
	var fits func(node any) bool
	fits = func(node any) bool {
		keywords, _ := node.(map[string]any)
		if typeName == "null" && keywords["nullable"] == true {
			return true
		}
		if !allowsByItself(keywords, typeName) {
			return false
		}
		if reference, ok := keywords["$ref"].(string); ok {
			if _, followed := byReference[reference]; !followed {
				byReference[reference] = false
				byReference[reference] = fits(schemas.Follow(t.root, reference))
			}
			if !byReference[reference] {
				return false
			}
		}
		for _, keyword := range []string{"anyOf", "oneOf"} {
			if choices, _ := keywords[keyword].([]any); len(choices) > 0 && !slices.ContainsFunc(choices, fits) {
				return false
			}
		}
		parts, _ := keywords["allOf"].([]any)
		return !slices.ContainsFunc(parts, func(part any) bool { return !fits(part) })
	}
	return fits(node)
}

func (t *typist) allowsAnything(node any) bool {
	return !slices.ContainsFunc([]string{"string", "number", "boolean", "array", "object"}, func(name string) bool { return !t.allows(node, name) })
}

// allowsByItself goes by the keywords that hold no other schema.
func allowsByItself(keywords map[string]any, typeName string) bool {
	names := schemas.Types(keywords)
	if len(names) == 0 {
		for _, value := range listedValues(keywords) {
			names = append(names, typeOf(value))
		}
	}
	return len(names) == 0 || slices.Contains(names, typeName) || typeName == "integer" && slices.Contains(names, "number")
}

func listedValues(keywords map[string]any) []any {
	if only, ok := keywords["const"]; ok {
		return []any{only}
	}
	values, _ := keywords["enum"].([]any)
	return values
}

// fieldSchema returns the schema of one of an object's fields, or nil. A field is expected if the
// schema names it, invites others than those it names, or names none at all.
func (t *typist) fieldSchema(node any, fields map[string]any, key string) (field any, expected bool) {
	var named, others []any
	namesSome := false
	isOpen := false
	for _, part := range schemas.Parts(t.root, node) {
		properties, hasProperties := part["properties"].(map[string]any)
		if contradicts(fields, properties) {
			continue
		}
		namesSome = namesSome || hasProperties
		if own, ok := properties[key]; ok {
			named = append(named, own)
		}
		if other, ok := part["additionalProperties"].(map[string]any); ok {
			others = append(others, other)
		}
		if other := schemas.ByPattern(part, key); other != nil {
			named = append(named, other)
		}
		isOpen = isOpen || part["additionalProperties"] == true
	}
	if len(named) == 0 {
		named = others
	}
	if len(named) == 0 {
		return nil, isOpen || !namesSome
	}
	return map[string]any{"anyOf": named}, true
}

// contradicts reports whether an object is of another branch of a union, by a field that tells them apart.
func contradicts(fields, properties map[string]any) bool {
	for key, property := range properties {
		keywords, _ := property.(map[string]any)
		values := listedValues(keywords)
		if len(values) != 1 {
			continue
		}
		tag, isTag := values[0].(string)
		if given, ok := fields[key].(string); ok && isTag && given != tag {
			return true
		}
	}
	return false
}

// itemSchema returns the schema of one item of a list.
func (t *typist) itemSchema(node any, index int) any {
	var choices []any
	for _, part := range schemas.Parts(t.root, node) {
		tuple, _ := part["prefixItems"].([]any)
		if older, ok := part["items"].([]any); ok {
			tuple = older
		}
		if index < len(tuple) {
			choices = append(choices, tuple[index])
		} else if items, ok := part["items"].(map[string]any); ok {
			choices = append(choices, items)
		}
	}
	return map[string]any{"anyOf": choices}
}
