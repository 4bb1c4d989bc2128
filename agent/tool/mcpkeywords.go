package tool

import "slices"

// A shape is what a keyword of JSON Schema holds.
type shape int

const (
	notStandard shape = iota // Claude can refuse such a keyword
	oneSchema
	schemaList
	namedSchemas
	aText
	aNumber
	aBoolean
	aList
	nameList
	anyValue
)

func shapeOf(keyword string) shape {
	switch keyword {
	case "items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties":
		return oneSchema
	case "anyOf", "oneOf", "allOf", "prefixItems":
		return schemaList
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		return namedSchemas
	case "$ref", "title", "description", "format", "pattern", "contentEncoding", "contentMediaType":
		return aText
	case "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties":
		return aNumber
	case "deprecated", "readOnly", "writeOnly", "uniqueItems":
		return aBoolean
	case "enum", "examples":
		return aList
	case "required":
		return nameList
	case "type", "const", "default", "dependentRequired":
		return anyValue
	}
	return notStandard
}

// fits reports whether a value has the shape. Providers check a schema against the standard, and
// refuse the whole request for one keyword that does not.
func (s shape) fits(value any) bool {
	list, isList := value.([]any)
	switch s {
	case oneSchema:
		return isSchema(value)
	case schemaList:
		return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool { return !isSchema(item) })
	case namedSchemas:
		return is[object](value)
	case aText:
		return is[string](value)
	case aNumber:
		return is[float64](value)
	case aBoolean:
		return is[bool](value)
	case aList:
		return len(list) > 0
	case nameList:
		return isList && !slices.ContainsFunc(list, func(item any) bool { return !is[string](item) })
	}
	return s == anyValue
}

func isSchema(value any) bool { return is[object](value) || is[bool](value) }

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}
