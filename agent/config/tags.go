package config

import (
	"reflect"
	"slices"
	"strconv"
)

// The values of the tag "trust".
const (
	trustNeeded  = "needed"
	trustToRaise = "lower"
)

// rules are what the tags of [Settings] say about a key or a table.
type rules struct {
	trust   string
	least   int  // 0 if a number may be 0
	appends bool // a stronger layer adds to the list
}

// forField returns the rules for a field of the table that has r. Only trust is inherited,
// and a field cannot do with less of it than a table that needs it.
func (r rules) forField(field reflect.StructField) rules {
	own := rules{trust: field.Tag.Get("trust"), appends: field.Tag.Get("merge") == "append"}
	own.least, _ = strconv.Atoi(field.Tag.Get("min"))
	if own.trust == "" || r.trust == trustNeeded {
		own.trust = r.trust
	}
	return own
}

func keyOf(field reflect.StructField) string { return field.Tag.Get("key") }

// keyedFields returns the fields of a table that a file can set, with those of embedded structs.
func keyedFields(table reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(table), func(field reflect.StructField) bool { return keyOf(field) == "" })
}
