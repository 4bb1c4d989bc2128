package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
)

// convert turns a value from TOML, JSON or a flag into a setting of type t. No number may be
// negative. For least, see the tag "min" of [Settings].
func convert(value any, t reflect.Type, least int) (reflect.Value, error) {
	out := reflect.New(t).Elem()
	switch {
	case t == reflect.TypeFor[time.Duration]():
		s, _ := value.(string)
		d, err := time.ParseDuration(s)
		if err != nil {
			return out, errors.New(`must be a duration in quotes, such as "30s" or "2m"`)
		}
		out.SetInt(int64(d))
		return out, checkLeast(float64(d), least)
	case t == reflect.TypeFor[Network]():
		if value != true && value != false && value != string(NetworkHosts) {
			return out, errors.New(`must be "hosts", or true or false without quotes`)
		}
		out.SetString(fmt.Sprint(value))
	case t.Kind() == reflect.Interface:
		if _, err := json.Marshal(value); err != nil {
			return out, errors.New("must be a value that JSON can hold")
		}
		out.Set(reflect.ValueOf(value))
	case t.Kind() == reflect.Pointer:
		inner, err := convert(value, t.Elem(), least)
		return inner.Addr(), err
	case t.Kind() == reflect.Slice:
		return convertList(value, t, least)
	case t.Kind() == reflect.String:
		s, ok := value.(string)
		if !ok {
			return out, errors.New("must be text in quotes")
		}
		out.SetString(strings.TrimSpace(s))
	case t.Kind() == reflect.Bool:
		b, ok := value.(bool)
		if !ok {
			return out, errors.New("must be true or false, without quotes")
		}
		out.SetBool(b)
	default:
		n, err := asNumber(value, t.Kind() == reflect.Int)
		if err != nil {
			return out, err
		}
		out.Set(reflect.ValueOf(n).Convert(t))
		return out, checkLeast(n, least)
	}
	return out, nil
}

func convertList(value any, t reflect.Type, least int) (reflect.Value, error) {
	out := reflect.MakeSlice(t, 0, 0) // an empty list is not the same as none
	list, ok := value.([]any)
	if !ok {
		return out, errors.New(`must be a list, such as ["…", "…"]`)
	}
	for i, item := range list {
		next, err := convert(item, t.Elem(), least)
		if err != nil {
			return out, fmt.Errorf("entry %d %w", i+1, err)
		}
		out = reflect.Append(out, next)
	}
	return out, nil
}

// asNumber takes any of Go's numbers, since TOML, JSON and flags each have their own.
func asNumber(value any, whole bool) (float64, error) {
	v := reflect.ValueOf(value)
	if !v.CanInt() && !v.CanFloat() {
		return 0, errors.New("must be a number, without quotes")
	}
	n := v.Convert(reflect.TypeFor[float64]()).Float()
	if math.IsNaN(n) || math.Abs(n) > math.MaxInt32 {
		return 0, fmt.Errorf("must be a number up to %d", math.MaxInt32)
	}
	if whole && n != math.Trunc(n) {
		return 0, errors.New("must be a whole number")
	}
	return n, nil
}

func checkLeast(n float64, least int) error {
	switch {
	case least > 0 && n <= 0:
		return errors.New("must be more than 0")
	case n < 0:
		return errors.New("must not be negative")
	case least > 1 && n < float64(least):
		return fmt.Errorf("must be at least %d", least)
	}
	return nil
}
