package agent

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/agent/config"
	"agentd/agent/internal/custom"
	"agentd/agent/internal/model"
	"agentd/agent/internal/store"
	"agentd/workspace"
)

// rules returns the bounds that the settings put on the workspace.
func (a *Agent) rules(session string, s *config.Settings, sessions *store.Store) workspace.Rules {
	env := a.options.Settings.Env
	executable, _ := os.Executable()
	key := env.Key(s.Model)
	readable := slices.Clip(s.Permissions.Readable)
	for _, dir := range ownSkills(env) {
		readable = append(readable, custom.Places(dir)...)
	}
	return workspace.Rules{
		Private:   []string{env.UserFile(), env.StateDir(), executable},
		Protected: s.Permissions.Protected,
		Readable:  readable,

		Env:        commandEnv(env, s.Model, key),
		Unconfined: !s.Sandbox.Enabled,
		Offline:    !s.Sandbox.Network,
		Writable:   s.Sandbox.Writable,

		Journal: journal{sessions, session, key, time.Now().Format("2006-01-02T150405.000")},
		Review:  a.options.Review,
		Session: session,
	}
}

// admitSandbox is checkSandbox for the start of a run. Where the answer is all but sure, the
// trial runs while the model thinks, and the check comes before the first call.
func admitSandbox(s *config.Settings) error {
	if workspace.LikelyEnforced() {
		return nil
	}
	return checkSandbox(s)
}

// checkSandbox refuses to let commands run both unasked and unconfined, unless the
// user has chosen that.
func checkSandbox(s *config.Settings) error {
	if s.Approval != config.Auto || !s.Sandbox.Enabled {
		return nil
	}
	if p := workspace.Enforced(); !p.Writes {
		return fmt.Errorf(`approval "auto" runs commands unasked, and no sandbox can be enforced here (%s). `+
			"Choose another mode, or accept the risk with sandbox.enabled = false", p.Why)
	}
	return nil
}

// commandEnv returns the environment for commands: the user's, without the key,
// and without what would make the shell do other than it reads.
func commandEnv(env config.Env, m config.Model, key string) []string {
	const added = "AGENTD_KEY_VARIABLES" // those that an editor has filled from its own store of keys
	dropped := append(strings.Fields(env.Get(added)), added, "AGENTD_API_KEY", m.APIKeyEnv, "PWD", "CDPATH", "GLOBIGNORE", "BASHOPTS", "SHELLOPTS")
	for _, preset := range config.Presets() {
		dropped = append(dropped, preset.KeyEnv)
	}
	env = append(slices.Clip(env), "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0")
	var kept []string
	for _, entry := range slices.Backward(env) {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(dropped, name) && (name == "PATH" || model.Redact(value, key) == value) {
			kept = append(kept, entry)
		}
		dropped = append(dropped, name) // the last of a name holds
	}
	return kept
}

// A journal keeps content for undo in the store, which the key must not reach.
type journal struct {
	*store.Store
	session string
	key     string
	batch   string // names the folder of what one undo rescues
}

func (j journal) Put(id string, content []byte) error {
	if j.holdsKey(content) {
		return errors.New("it holds the model's key")
	}
	return j.Store.Put(j.session, id, content)
}

func (j journal) Rescue(name string, content []byte) (string, error) {
	if j.holdsKey(content) {
		return "", nil
	}
	return j.Store.Rescue(j.batch, name, content)
}

func (j journal) holdsKey(content []byte) bool {
	return model.IsSecret(j.key) && bytes.Contains(content, []byte(j.key))
}
