package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/workspace/command/network"
)

var wireFormats = []string{"chat", "responses", "messages"}

// validate checks what the type of a setting does not say. The value has been through [convert].
func validate(key string, value any) error {
	if mode, ok := value.(Approval); ok && mode.looseness() < 0 {
		return fmt.Errorf("must be read-only, ask, edits, contained or auto, not %q", mode)
	}
	if effort, ok := value.(Effort); ok && effort != "" && !slices.Contains(Efforts(), string(effort)) {
		return fmt.Errorf("must be off, low, medium, high or max, not %q", effort)
	}
	if name, ok := strings.CutPrefix(key, "model.extra_body."); ok {
		return checkExtraField(name)
	}
	if name, ok := strings.CutPrefix(key, "model.headers."); ok {
		return checkHeader(name, value.(string))
	}
	if value == "" {
		return nil // that is how a stronger layer unsets a key
	}
	if isMCPAddress(key) {
		address, _ := value.(string)
		if !IsWebAddress(address) {
			return errors.New(`must be an address such as "http://127.0.0.1:8080/mcp"`)
		}
	}
	switch key {
	case "model.provider":
		return checkProvider(value.(string))
	case "model.wire":
		if !slices.Contains(wireFormats, value.(string)) {
			return errors.New("must be chat, responses or messages")
		}
	case "model.edit_format":
		if format := value.(EditFormat); format != "" && format != Replace && format != Patch {
			return errors.New("must be replace or patch")
		}
	case "model.base_url":
		return checkBaseURL(value.(string))
	case "model.api_key_env":
		return checkKeyVariable(value.(string))
	case "sandbox.hosts":
		for _, host := range value.([]string) {
			if err := network.CheckRule(host); err != nil {
				return fmt.Errorf("%q %w", host, err)
			}
		}
	case "hooks.before_call", "hooks.after_call", "hooks.before_stop", "hooks.notify":
		return checkHooks(value.([]string))
	case "sandbox.env":
		return checkVariablePatterns(value.([]string))
	case "permissions.protected":
		for _, glob := range value.([]string) {
			if !doublestar.ValidatePattern(glob) {
				return fmt.Errorf("%q is not a valid glob", glob)
			}
		}
	}
	return nil
}

// isMCPAddress tells a server's url from a variable or a header of that name.
func isMCPAddress(key string) bool {
	if strings.Contains(key, ".env.") || strings.Contains(key, ".headers.") {
		return false
	}
	return strings.HasPrefix(key, "mcp.") && strings.HasSuffix(key, ".url")
}

func presetNames() []string {
	var names []string
	for _, preset := range Presets() {
		names = append(names, preset.Name)
	}
	return names
}

func checkProvider(name string) error {
	if _, ok := FindPreset(name); !ok {
		return fmt.Errorf("unknown provider %q. Choose one of %s, or leave it out and set model.base_url", name, strings.Join(presetNames(), ", "))
	}
	return nil
}

func checkBaseURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New(`must be an address such as "http://127.0.0.1:8080/v1"`)
	}
	if u.User != nil {
		return errors.New("must hold no password. Name the key's variable in model.api_key_env")
	}
	if strings.ContainsAny(address, "# ") {
		return errors.New("must hold no # and no space. In a query, write them as %23 and %20")
	}
	return nil
}

// checkExtraField refuses the fields that would take the place of the conversation, or get past the cost limit.
func checkExtraField(name string) error {
	switch name {
	case "max_tokens", "max_completion_tokens", "max_output_tokens":
		return errors.New("would get past the cost limit. Set model.max_output_tokens instead")
	case "model", "messages", "input", "system", "tools", "stream", "n":
		return errors.New("is a field that agentd must set itself")
	}
	return nil
}

func checkHeader(name, value string) error {
	if !regexp.MustCompile(`^[\w!#$%&'*+.^|~-]+$`).MatchString(name) {
		return errors.New("is no name for a header, such as X-Team")
	}
	if strings.ContainsFunc(value, unicode.IsControl) {
		return errors.New("must be one line of text")
	}
	return nil
}

func checkKeyVariable(name string) error {
	isName := regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name)
	// Some keys are shaped like a name, but no name is long, of mixed case and full of digits.
	looksLikeKey := len(name) > 20 && name != strings.ToUpper(name) && regexp.MustCompile(`\d[a-zA-Z]`).MatchString(name)
	if !isName || looksLikeKey {
		return errors.New("must be the name of an environment variable, such as OPENAI_API_KEY, not the key itself")
	}
	return nil
}

func checkVariablePatterns(patterns []string) error {
	valid := regexp.MustCompile(`^[A-Za-z_*][\w*]*$`)
	for i, pattern := range patterns {
		if !valid.MatchString(pattern) {
			// It is not quoted, since it could be the value, put there by mistake.
			return fmt.Errorf(`entry %d must be the name of a variable, such as "GITHUB_TOKEN" or "AWS_*"`, i+1)
		}
	}
	return nil
}
