package config

import (
	"path/filepath"
	"strings"

	"agentd/internal/environ"
)

// An Env is an environment in the form of os.Environ. agentd passes one around
// instead of reading its own, so that one process can serve several.
type Env []string

// Get returns the value of a variable, or "".
func (e Env) Get(name string) string { return environ.Get(e, name) }

// UserFile returns the path of the user's settings, which need not exist.
func (e Env) UserFile() string {
	return e.locate("AGENTD_CONFIG", "XDG_CONFIG_HOME", ".config", "config.toml")
}

// StateDir returns the folder that holds the sessions, which need not exist.
func (e Env) StateDir() string {
	return e.locate("AGENTD_STATE_DIR", "XDG_STATE_HOME", ".local/state", "")
}

// locate returns "" if the environment names no place at all.
func (e Env) locate(own, xdg, inHome, name string) string {
	if path := e.Get(own); path != "" {
		if abs, err := filepath.Abs(path); err == nil {
			return abs
		}
		return path
	}
	if base := e.Get(xdg); filepath.IsAbs(base) {
		return filepath.Join(base, "agentd", name)
	}
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		if home := e.Get(variable); home != "" {
			return filepath.Join(home, inHome, "agentd", name)
		}
	}
	return ""
}

// Key returns the API key for a model, or "". No variable is read that the
// user did not name. Unless AGENTD_API_KEY is set, a key from api_key_command wins.
func (e Env) Key(m Model) string {
	key := e.Get("AGENTD_API_KEY")
	if key == "" && m.APIKeyEnv != "" {
		key = e.Get(m.APIKeyEnv)
	}
	return strings.TrimSpace(key)
}
