package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentd/internal/text"
)

// WorkspaceFile is the name of a workspace's own settings.
const WorkspaceFile = ".agentd.toml"

const maxFileSize = 1 << 20

// Sources are the layers of settings. Each may be left out.
type Sources struct {
	Flags  map[string]any // keys may be dotted: "limits.steps"
	Env    Env            // also locates the user's file
	Editor map[string]any // an editor's initializationOptions
	Dir    string         // the workspace
	Choice *Choice        // if set, the user's file is read as if this had been saved
}

// Load returns the settings, and warnings about those that were ignored. An
// error names the file, the line and the key.
func Load(src Sources) (*Settings, []string, error) {
	user, err := readLayer(src.Env.UserFile())
	if err == nil && src.Choice != nil {
		user, err = user.with(*src.Choice)
	}
	if err != nil {
		return nil, nil, err
	}
	local, err := workspaceLayer(src.Env, src.Dir)
	if err != nil {
		return nil, nil, err
	}
	env := environmentLayer(src.Env)
	editor := &layer{origin: "the editor's initializationOptions", kind: FromEditor, values: src.Editor}
	flags := &layer{origin: "the command line", kind: FromFlags, values: src.Flags}

	settings := defaults()
	layers := []*layer{user, local, editor, env, flags}
	for _, l := range layers {
		if err := l.applyTo(settings); err != nil {
			return nil, nil, err
		}
		settings.chosen = append(settings.chosen, l.set...)
	}
	choosePrices(&settings.Model, layers)
	preset, _ := FindPreset(settings.Model.Provider)
	settings.Model.Provider = preset.Name
	// Small models misuse tools often, and copy their own mistakes.
	if preset.Local() && !settings.Chosen("backtrack.enabled") {
		settings.Backtrack.Enabled = true
	}
	var warnings []string
	if len(local.ignored) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s is not trusted, so these settings are ignored: %s. Read the file, then run `agentd trust` in its folder.",
			local.origin, strings.Join(local.ignored, ", ")))
	}
	warnings = append(warnings, addMCPFile(settings, src.Env, src.Dir)...)
	return settings, warnings, nil
}

func workspaceLayer(env Env, dir string) (*layer, error) {
	if dir == "" {
		return &layer{}, nil
	}
	l, err := readLayer(filepath.Join(dir, WorkspaceFile))
	if err != nil {
		return nil, err
	}
	l.untrusted = len(l.values) > 0 && !l.mark(env).holds()
	return l, nil
}

func environmentLayer(env Env) *layer {
	keys := map[string]string{
		"AGENTD_PROVIDER": "model.provider",
		"AGENTD_MODEL":    "model.name",
		"AGENTD_BASE_URL": "model.base_url",
	}
	l := &layer{origin: "the environment", kind: FromEnvironment, values: map[string]any{}}
	for variable, key := range keys {
		if value := env.Get(variable); value != "" {
			l.values[key] = value
		}
	}
	return l
}

// readLayer reads a settings file. One that does not exist is an empty layer.
func readLayer(path string) (*layer, error) {
	data, err := readFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &layer{origin: path}, nil
	case err != nil:
		return nil, fileFault(path, 0, err)
	}
	return parseLayer(path, data)
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: the settings must be a regular file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s: a settings file may have 1 MiB at most", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	return data, nil
}

func parseLayer(path string, data []byte) (*layer, error) {
	source, encoding, ok := text.Decode(data)
	if !ok {
		return nil, fileFault(path, 0, fmt.Errorf("%s: the settings must be text, and this file is binary", path))
	}
	l := &layer{origin: path, kind: FromFile, data: data, source: source, encoding: encoding}
	if !strings.Contains(source, "\n") {
		l.source = strings.ReplaceAll(source, "\r", "\n") // TOML knows no bare CR as a line ending
	}
	// A shell would take the CR in a command of several lines for part of a word.
	if err := toml.Unmarshal([]byte(text.LF(l.source)), &l.values); err != nil {
		return nil, l.syntaxError(err)
	}
	return l, nil
}

// syntaxError puts an error of the TOML parser in the form file:line: key: reason.
func (l *layer) syntaxError(err error) error {
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return l.fault(0, fmt.Errorf("%s: %s", l.origin, reason))
	}
	line, _ := bad.Position()
	// Only the key is quoted, since the value could be a secret put there by mistake.
	if lines := text.Lines(l.source); line >= 1 && line <= len(lines) {
		if key, _, ok := strings.Cut(lines[line-1], "="); ok {
			reason = text.Brief(key, 60) + ": " + reason
		}
	}
	return l.fault(line, fmt.Errorf("%s:%d: %s", l.origin, line, reason))
}
