package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"agentd/internal/text"
)

// A layer is one source of settings.
type layer struct {
	origin    string // a file's path, or a description
	values    map[string]any
	kind      Source
	untrusted bool

	// For a file only:
	data     []byte
	source   string
	encoding text.Encoding

	// Filled by applyTo:
	set      []string
	ignored  []string
	problems []problem
	model    Model // as the layer leaves it
}

type problem struct{ key, reason string }

// applyTo overwrites what the layer sets, and reports every wrong key in it.
func (l *layer) applyTo(s *Settings) error {
	const maxProblems = 10
	l.applyTable(reflect.ValueOf(s).Elem(), "", l.values, rules{})
	l.model = s.Model
	if len(l.problems) == 0 {
		return nil
	}
	places := locate(l.source)
	slices.SortStableFunc(l.problems, func(a, b problem) int { return cmp.Compare(places.line(a.key), places.line(b.key)) })
	var errs []error
	for _, p := range l.problems[:min(len(l.problems), maxProblems)] {
		where := l.origin
		if line := places.line(p.key); line > 0 {
			where = fmt.Sprintf("%s:%d", where, line)
		}
		errs = append(errs, fmt.Errorf("%s: %s: %s", where, p.key, p.reason))
	}
	return l.fault(places.line(l.problems[0].key), errors.Join(errs...))
}

func (l *layer) reject(key, reason string) {
	l.problems = append(l.problems, problem{key: key, reason: reason})
}

func (l *layer) applyTable(target reflect.Value, prefix string, table map[string]any, r rules) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if target.Kind() == reflect.Map {
			l.applyEntry(target, prefix, name, table[name], r)
		} else {
			l.applyField(target, prefix, name, table[name], r)
		}
	}
}

// applyField sets one key of a table whose keys are fixed.
func (l *layer) applyField(table reflect.Value, prefix, name string, value any, r rules) {
	// Flags and editors give "limits.steps" where a file has a table in a table.
	if first, rest, dotted := strings.Cut(name, "."); dotted {
		name = first
		value = map[string]any{rest: value}
	}
	fields := keyedFields(table.Type())
	for _, field := range fields {
		if keyOf(field) == name {
			l.applyValue(table.FieldByIndex(field.Index), prefix+name, value, r.forField(field))
			return
		}
	}
	l.reject(prefix+name, unknownKey(name, fields))
}

// applyEntry sets one entry of a table whose keys the user chooses.
func (l *layer) applyEntry(table reflect.Value, prefix, name string, value any, r rules) {
	entry := reflect.New(table.Type().Elem()).Elem()
	if had := table.MapIndex(reflect.ValueOf(name)); had.IsValid() {
		entry.Set(had)
	}
	l.applyValue(entry, prefix+name, value, rules{trust: r.trust})
	if l.untrusted && r.trust != "" {
		return // it has been checked, but may not add even an empty entry
	}
	if table.IsNil() {
		table.Set(reflect.MakeMap(table.Type()))
	}
	table.SetMapIndex(reflect.ValueOf(name), entry)
}

func (l *layer) applyValue(target reflect.Value, key string, value any, r rules) {
	if value == nil {
		return // JSON's null
	}
	if target.Kind() == reflect.Struct || target.Kind() == reflect.Map {
		table, ok := asTable(value)
		if !ok {
			l.reject(key, "must be a table, such as ["+key+"]")
			return
		}
		l.applyTable(target, key+".", table, r)
		return
	}
	next, err := convert(value, target.Type(), r.least)
	if err == nil {
		err = validate(key, next.Interface())
	}
	switch {
	case err != nil:
		l.reject(key, err.Error())
	case l.untrusted && needsTrust(r, target, next):
		l.ignored = append(l.ignored, key)
	case r.appends:
		target.Set(reflect.AppendSlice(target, next))
	default:
		target.Set(next)
		l.set = append(l.set, key)
	}
}

// asTable also takes an empty list, which Lua cannot tell from an empty table.
func asTable(value any) (map[string]any, bool) {
	if list, isList := value.([]any); isList {
		return nil, len(list) == 0
	}
	table, ok := value.(map[string]any)
	return table, ok
}

func needsTrust(r rules, current, next reflect.Value) bool {
	if r.trust == trustToRaise {
		return magnitude(next) > magnitude(current)
	}
	return r.trust == trustNeeded
}

// magnitude orders the values of a setting from the strictest.
func magnitude(v reflect.Value) float64 {
	switch {
	case v.Type() == reflect.TypeFor[Approval]():
		return float64(Approval(v.String()).looseness())
	case v.Kind() == reflect.Pointer && v.IsNil():
		return math.Inf(1) // no limit
	case v.Kind() == reflect.Pointer:
		return magnitude(v.Elem())
	case v.Kind() == reflect.Slice:
		return float64(v.Len())
	}
	return v.Convert(reflect.TypeFor[float64]()).Float()
}

func unknownKey(name string, fields []reflect.StructField) string {
	if name == "api_key" {
		return "unknown key. Keep the key in an environment variable, and name that in model.api_key_env"
	}
	var known []string
	for _, f := range fields {
		key := keyOf(f)
		if text.Distance(key, strings.ToLower(name)) <= 2 {
			return fmt.Sprintf("unknown key. Did you mean %q?", key)
		}
		known = append(known, key)
	}
	return "unknown key. The keys here are " + strings.Join(known, ", ")
}
