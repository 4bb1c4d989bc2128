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

// SaveModel sets keys of the [model] table in the user's file, and takes out the prices of a
// model that it no longer names. The rest of the file, comments included, stays as it is.
func SaveModel(env Env, values map[string]any) error {
	path := env.UserFile()
	if path == "" {
		return errors.New("there is no home folder to keep the settings in; set AGENTD_CONFIG")
	}
	l, err := readLayer(path)
	if err != nil {
		return err
	}
	source := text.LF(l.source)
	if l.namesAnother(values["name"]) {
		for _, key := range priceKeys {
			if values[key] == nil {
				source = dropModelKey(source, key)
			}
		}
	}
	// Each new key goes in at the top of the table, so the last goes first.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(values))) {
		if source, err = setModelKey(source, key, values[key]); err != nil {
			return err
		}
	}
	data, err := l.encoding.Encode(text.KeepEndings(l.source, source))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if _, err := parseLayer(path, data); err != nil {
		return fmt.Errorf("%s is left as it is: write its model as a [model] table, then try again", path)
	}
	return replaceFile(path, data)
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

func setModelKey(source, key string, value any) (string, error) {
	literal, err := tomlLiteral(value)
	if err != nil {
		return "", err
	}
	line := key + " = " + literal + "\n"
	if source != "" && !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	found := locate(source)
	if at, ok := found["model."+key]; ok {
		return source[:at.start] + literal + source[at.end:], nil
	}
	table, hasTable := found["model"]
	switch {
	case value == "":
		return source, nil
	case table.header:
		return strings.Join(slices.Insert(text.Lines(source), table.line, line), ""), nil
	case hasTable: // by dotted keys, after which TOML allows no header
		return "model." + line + source, nil
	case source != "":
		source += "\n"
	}
	return source + "[model]\n" + line, nil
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
