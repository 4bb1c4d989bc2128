package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// An object is a JSON object. Its fields are encoded in the order of their names.
type object map[string]any

// text returns a field, or "" if it is no string.
func (o object) text(name string) string {
	value, _ := o[name].(string)
	return value
}

// encode returns v as JSON. It is for values that cannot fail to encode.
func encode(v any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// field returns one field of an object, with a comma after it.
func field(name string, value any) []byte {
	return fmt.Appendf(nil, "%q:%s,", name, encode(value))
}

// appendItem adds a value to a JSON list that is still open.
func appendItem(list []byte, v any) []byte {
	if len(list) > 0 && list[len(list)-1] != '[' {
		list = append(list, ',')
	}
	return append(list, encode(v)...)
}

func isObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}
