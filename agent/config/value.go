package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/workspace/command/network"
)

// convert turns a value from TOML, JSON or a flag into a setting of type t.
// No number may be negative, and with positive set none may be zero.
func convert(value any, t reflect.Type, positive bool) (reflect.Value, error) {
	out := reflect.New(t).Elem()
	switch {
	case t == reflect.TypeFor[time.Duration]():
		s, _ := value.(string)
		d, err := time.ParseDuration(s)
		if err != nil {
			return out, errors.New(`must be a duration in quotes, such as "30s" or "2m"`)
		}
		out.SetInt(int64(d))
		return out, checkSign(float64(d), positive)
	case t == reflect.TypeFor[Network]():
		if value != true && value != false && value != string(NetworkHosts) {
			return out, errors.New(`must be "hosts", or true or false without quotes`)
		}
		out.SetString(fmt.Sprint(value))
	case t.Kind() == reflect.Pointer:
		inner, err := convert(value, t.Elem(), positive)
		return inner.Addr(), err
	case t.Kind() == reflect.Slice:
		list, ok := value.([]any)
		if !ok {
			return out, errors.New(`must be a list, such as ["…", "…"]`)
		}
		out = reflect.MakeSlice(t, 0, len(list))
		for i, item := range list {
			next, err := convert(item, t.Elem(), positive)
			if err != nil {
				return out, fmt.Errorf("entry %d %w", i+1, err)
			}
			out = reflect.Append(out, next)
		}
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
		v := reflect.ValueOf(value)
		if !v.CanInt() && !v.CanFloat() {
			return out, errors.New("must be a number, without quotes")
		}
		n := v.Convert(reflect.TypeFor[float64]()).Float()
		if math.IsNaN(n) || math.Abs(n) > math.MaxInt32 {
			return out, fmt.Errorf("must be a number up to %d", math.MaxInt32)
		}
		if t.Kind() == reflect.Int && n != math.Trunc(n) {
			return out, errors.New("must be a whole number")
		}
		out.Set(reflect.ValueOf(n).Convert(t))
		return out, checkSign(n, positive)
	}
	return out, nil
}

func checkSign(n float64, positive bool) error {
	switch {
	case positive && n <= 0:
		return errors.New("must be more than 0")
	case n < 0:
		return errors.New("must not be negative")
	}
	return nil
}

// validate checks what the type of a setting does not say.
func validate(key string, value any) error {
	if mode, ok := value.(Approval); ok && mode.looseness() < 0 {
		return fmt.Errorf("must be read-only, ask, edits, contained or auto, not %q", mode)
	}
	if value == "" {
		return nil
	}
	if strings.HasPrefix(key, "mcp.") && strings.HasSuffix(key, ".url") && !strings.Contains(key, ".env.") && !strings.Contains(key, ".headers.") {
		if address, _ := value.(string); !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
			return errors.New(`must be an address such as "http://127.0.0.1:8080/mcp"`)
		}
	}
	switch key {
	case "model.provider":
		if _, ok := FindPreset(value.(string)); !ok {
			var names []string
			for _, p := range Presets() {
				names = append(names, p.Name)
			}
			return fmt.Errorf("unknown provider %q. Choose one of %s, or leave it out and set model.base_url", value, strings.Join(names, ", "))
		}
	case "model.wire":
		if value != "chat" && value != "responses" && value != "messages" {
			return errors.New("must be chat, responses or messages")
		}
	case "model.base_url":
		u, err := url.Parse(value.(string))
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New(`must be an address such as "http://127.0.0.1:8080/v1"`)
		}
		if u.User != nil || u.RawQuery != "" {
			return errors.New("must hold no password or query. Name the key's variable in model.api_key_env")
		}
	case "model.api_key_env":
		// Some keys are shaped like a name, but no name is long, of mixed case and full of digits.
		name := value.(string)
		if !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) || len(name) > 20 && name != strings.ToUpper(name) && regexp.MustCompile(`\d[a-zA-Z]`).MatchString(name) {
			return errors.New("must be the name of an environment variable, such as OPENAI_API_KEY, not the key itself")
		}
	case "sandbox.hosts":
		for _, host := range value.([]string) {
			if err := network.CheckRule(host); err != nil {
				return fmt.Errorf("%q %w", host, err)
			}
		}
	case "sandbox.env":
		for i, name := range value.([]string) {
			// It is not quoted, since it could be the value, put there by mistake.
			if !regexp.MustCompile(`^[A-Za-z_*][\w*]*$`).MatchString(name) {
				return fmt.Errorf(`entry %d must be the name of a variable, such as "GITHUB_TOKEN" or "AWS_*"`, i+1)
			}
		}
	case "permissions.protected":
		for _, glob := range value.([]string) {
			if !doublestar.ValidatePattern(glob) {
				return fmt.Errorf("%q is not a valid glob", glob)
			}
		}
	}
	return nil
}
