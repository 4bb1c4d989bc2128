package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/text"
)

// A layer is one source of settings.
type layer struct {
	origin    string // a file's path, or a description
	values    map[string]any
	untrusted bool

	// For a file only:
	data     []byte
	source   string
	encoding text.Encoding

	// Filled by applyTo:
	set      []string
	ignored  []string
	problems []problem
}

type problem struct{ key, reason string }

// applyTo overwrites what the layer sets, and reports every wrong key in it.
func (l *layer) applyTo(s *Settings) error {
	l.applyTable(reflect.ValueOf(s).Elem(), "", l.values, "")
	if len(l.problems) == 0 {
		return nil
	}
	places := locate(l.source)
	slices.SortStableFunc(l.problems, func(a, b problem) int { return cmp.Compare(places.line(a.key), places.line(b.key)) })
	var errs []error
	for _, p := range l.problems[:min(len(l.problems), 10)] {
		where := l.origin
		if line := places.line(p.key); line > 0 {
			where = fmt.Sprintf("%s:%d", where, line)
		}
		errs = append(errs, fmt.Errorf("%s: %s: %s", where, p.key, p.reason))
	}
	return errors.Join(errs...)
}

func (l *layer) applyTable(target reflect.Value, prefix string, table map[string]any, trust string) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		value := table[name]
		if target.Kind() == reflect.Map {
			l.applyEntry(target, prefix, name, value, trust)
			continue
		}
		if head, rest, dotted := strings.Cut(name, "."); dotted {
			name, value = head, map[string]any{rest: value}
		}
		fields := slices.DeleteFunc(reflect.VisibleFields(target.Type()), func(f reflect.StructField) bool { return f.Anonymous || !f.IsExported() })
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Tag.Get("key") == name })
		if i < 0 {
			l.problems = append(l.problems, problem{prefix + name, unknownKey(name, fields)})
			continue
		}
		l.applyValue(target.FieldByIndex(fields[i].Index), prefix+name, value, fields[i].Tag, strictest(trust, fields[i].Tag.Get("trust")))
	}
}

// applyEntry sets one entry of a table whose keys the user chooses.
func (l *layer) applyEntry(table reflect.Value, prefix, name string, value any, trust string) {
	entry := reflect.New(table.Type().Elem()).Elem()
	if had := table.MapIndex(reflect.ValueOf(name)); had.IsValid() {
		entry.Set(had)
	}
	l.applyValue(entry, prefix+name, value, "", trust)
	if l.untrusted && trust != "" {
		return
	}
	if table.IsNil() {
		table.Set(reflect.MakeMap(table.Type()))
	}
	table.SetMapIndex(reflect.ValueOf(name), entry)
}

func (l *layer) applyValue(target reflect.Value, key string, value any, tag reflect.StructTag, trust string) {
	if value == nil {
		return // JSON's null
	}
	if target.Kind() == reflect.Struct || target.Kind() == reflect.Map {
		table, isTable := value.(map[string]any)
		// Lua cannot tell an empty table from an empty list.
		if list, isList := value.([]any); !isTable && (!isList || len(list) > 0) {
			l.problems = append(l.problems, problem{key, "must be a table, such as [" + key + "]"})
		}
		l.applyTable(target, key+".", table, trust)
		return
	}
	next, err := convert(value, target.Type(), tag.Get("min") != "")
	if least, _ := strconv.Atoi(tag.Get("min")); err == nil && least > 1 && next.Int() < int64(least) {
		err = fmt.Errorf("must be at least %d", least)
	} else if err == nil {
		err = validate(key, next.Interface())
	}
	switch {
	case err != nil:
		l.problems = append(l.problems, problem{key, err.Error()})
	case l.untrusted && (trust == "needed" || trust == "lower" && magnitude(next) > magnitude(target)):
		l.ignored = append(l.ignored, key)
	case tag.Get("merge") == "append":
		target.Set(reflect.AppendSlice(target, next))
	default:
		target.Set(next)
		l.set = append(l.set, key)
	}
}

func strictest(outer, inner string) string {
	if outer == "needed" {
		return outer
	}
	return cmp.Or(inner, outer)
}

// magnitude orders the values of a setting from the strictest.
func magnitude(v reflect.Value) float64 {
	switch {
	case v.Type() == reflect.TypeFor[Approval]():
		return float64(Approval(v.String()).looseness())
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
		key := f.Tag.Get("key")
		if text.Distance(key, strings.ToLower(name)) <= 2 {
			return fmt.Sprintf("unknown key. Did you mean %q?", key)
		}
		known = append(known, key)
	}
	return "unknown key. The keys here are " + strings.Join(known, ", ")
}
