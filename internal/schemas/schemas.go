// Package schemas owns the reading of a decoded JSON Schema as others write them: with
// references that lead nowhere or round in a circle, and with Python's names for types.
package schemas

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Follow returns the part of a schema that a reference such as #/$defs/row names, or nil.
func Follow(root any, reference string) any {
	address, err := url.Parse(reference)
	if err != nil || !strings.HasPrefix(reference, "#") {
		return nil
	}
	steps := strings.Split(address.Fragment, "/")
	if steps[0] != "" {
		return nil // an anchor
	}
	node := root
	for _, step := range steps[1:] {
		node = child(node, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	return node
}

func child(node any, name string) any {
	switch node := node.(type) {
	case map[string]any:
		return node[name]
	case []any:
		if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(node) {
			return node[i]
		}
	}
	return nil
}

// Parts returns a schema and all that describe the same value with it: those that it refers to,
// combines or chooses from.
func Parts(root, node any) []map[string]any {
	var parts []map[string]any
	followed := map[string]bool{}
	for queue := []any{node}; len(queue) > 0; queue = queue[1:] {
		keywords, ok := queue[0].(map[string]any)
		if !ok {
			continue
		}
		parts = append(parts, keywords)
		if reference, ok := keywords["$ref"].(string); ok && !followed[reference] {
			followed[reference] = true
			queue = append(queue, Follow(root, reference))
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			branches, _ := keywords[keyword].([]any)
			queue = append(queue, branches...)
		}
	}
	return parts
}

// ByPattern returns the schema that patternProperties gives a field, or nil.
func ByPattern(keywords map[string]any, field string) any {
	patterns, _ := keywords["patternProperties"].(map[string]any)
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		if matches, _ := regexp.MatchString(pattern, field); matches {
			return patterns[pattern]
		}
	}
	return nil
}

// Types returns the standard names of the types that a schema lists. It returns none if one of
// them is unknown, since any value may be meant then.
func Types(keywords map[string]any) []string {
	listed, isList := keywords["type"].([]any)
	if !isList {
		listed = []any{keywords["type"]}
	}
	var names []string
	for _, item := range listed {
		written, _ := item.(string)
		name := standardType(written)
		if name == "" {
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func standardType(name string) string {
	switch strings.ToLower(name) {
	case "string", "str":
		return "string"
	case "integer", "int":
		return "integer"
	case "number", "float":
		return "number"
	case "boolean", "bool":
		return "boolean"
	case "array", "list":
		return "array"
	case "object", "dict":
		return "object"
	case "null":
		return "null"
	}
	return ""
}
