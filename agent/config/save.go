package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentd/internal/text"
)

// serverKeys are the keys of the [model] table that belong to one server. Another must not get its secrets.
var serverKeys = []string{"api_key_command", "headers", "extra_body"}

// A Choice is what setup writes into the user's file.
type Choice struct {
	Model    map[string]any // keys of the [model] table
	AutoCost *float64
}

// Save writes a choice. It takes out the prices of a model, and the keys of a server, that the file
// no longer names. The rest of the file, comments included, stays as it is.
func Save(env Env, choice Choice) error {
	path := env.UserFile()
	if path == "" {
		return errors.New("there is no home folder to keep the settings in; set AGENTD_CONFIG")
	}
	l, err := readLayer(path)
	if err != nil {
		return err
	}
	if l, err = l.with(choice); err != nil {
		return err
	}
	return replaceFile(path, l.data)
}

// with returns a file as a choice leaves it.
func (l *layer) with(choice Choice) (*layer, error) {
	source, err := l.sourceWith(choice)
	if err != nil {
		return nil, err
	}
	data, err := l.encoding.Encode(text.KeepEndings(l.source, source))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.origin, err)
	}
	changed, err := parseLayer(l.origin, data)
	if err != nil {
		return nil, l.errNoTables()
	}
	return changed, nil
}

func (l *layer) errNoTables() error {
	return fmt.Errorf("%s is left as it is: write its model as a [model] table, and its auto as [auto], then try again", l.origin)
}

func (l *layer) sourceWith(choice Choice) (source string, err error) {
	values := choice.Model
	source = text.LF(l.source)
	for _, key := range priceKeys {
		if values[key] == nil && l.namesAnother(values["name"]) {
			source = dropModelKey(source, key)
		}
	}
	for _, key := range serverKeys {
		if values[key] == nil && !l.namesAnotherServer(values) {
			continue
		}
		source = commentOut(source, "model."+key)
		if _, isLeft := locate(source)["model."+key]; isLeft {
			return "", l.errNoTables()
		}
	}
	// Each new key goes in at the top of the table, so the last goes first.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(values))) {
		if source, err = setKey(source, "model", key, values[key]); err != nil {
			return "", err
		}
	}
	if choice.AutoCost != nil {
		return setKey(source, "auto", "cost", *choice.AutoCost)
	}
	return source, nil
}

// namesAnotherServer reports whether a file names a server that some keys of [model] replace.
func (l *layer) namesAnotherServer(values map[string]any) bool {
	addressIn := func(table map[string]any) string {
		provider, _ := table["provider"].(string)
		address, _ := table["base_url"].(string)
		preset, _ := FindPreset(provider)
		return Model{Provider: preset.Name, BaseURL: address}.URL()
	}
	model, _ := asTable(l.values["model"])
	return addressIn(model) != "" && addressIn(model) != addressIn(values)
}

// commentOut makes comments of all the lines of a key or a table, so that the user can have them back.
func commentOut(source, key string) string {
	lines := text.Lines(source)
	starts := expressionStarts(source)
	inside := false
	for i, line := range lines {
		if started, ok := starts[i+1]; ok {
			inside = started == key || strings.HasPrefix(started, key+".")
		}
		if content := strings.TrimSpace(line); inside && content != "" && content[0] != '#' {
			lines[i] = "# " + line
		}
	}
	return strings.Join(lines, "")
}

// namesAnother reports whether a file names a model that a new name, if there is one, replaces.
func (l *layer) namesAnother(name any) bool {
	model, _ := asTable(l.values["model"])
	named, _ := model["name"].(string)
	return name != nil && named != "" && name != named
}

// dropModelKey makes a comment of a key's line, so that the user can have it back. From an
// inline table, which can hold no comment, it removes the key.
func dropModelKey(source, key string) string {
	at, ok := locate(source)["model."+key]
	if !ok || at.end <= at.keyStart {
		return source
	}
	before := source[:at.keyStart]
	if !at.inline {
		return before + "# " + source[at.keyStart:]
	}
	after := strings.TrimLeft(source[at.end:], " \t")
	if rest, followed := strings.CutPrefix(after, ","); followed {
		return before + strings.TrimLeft(rest, " \t")
	}
	return strings.TrimSuffix(strings.TrimRight(before, " \t"), ",") + " " + after
}

// tomlLiteral prefers double quotes, as the manual does, to the library's single ones.
func tomlLiteral(value any) (string, error) {
	encoded, err := toml.Marshal(map[string]any{"key": value})
	if err != nil {
		return "", err
	}
	literal := strings.TrimSpace(strings.TrimPrefix(string(encoded), "key ="))
	inner := strings.Trim(literal, "'")
	if inner != literal && !strings.ContainsAny(inner, `"\`) {
		return `"` + inner + `"`, nil
	}
	return literal, nil
}

func setKey(source, tableName, key string, value any) (string, error) {
	literal, err := tomlLiteral(value)
	if err != nil {
		return "", err
	}
	line := key + " = " + literal + "\n"
	if source != "" && !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	found := locate(source)
	if at, ok := found[tableName+"."+key]; ok {
		return source[:at.start] + literal + source[at.end:], nil
	}
	table, hasTable := found[tableName]
	switch {
	case value == "":
		return source, nil
	case table.header:
		return strings.Join(slices.Insert(text.Lines(source), table.line, line), ""), nil
	case hasTable: // by dotted keys, after which TOML allows no header
		return tableName + "." + line + source, nil
	case source != "":
		source += "\n"
	}
	return source + "[" + tableName + "]\n" + line, nil
}

// replaceFile writes a file whole or not at all, through a link if it is one.
func replaceFile(path string, data []byte) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	err := os.WriteFile(temp, data, 0o600)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}
