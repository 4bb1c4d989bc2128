package agent

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/agent/config"
	"agentd/agent/custom"
	"agentd/agent/provider"
	"agentd/agent/session/store"
	"agentd/workspace"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
)

// rules returns the bounds that the settings put on a session's work in a folder.
func (a *Agent) rules(session, dir string, s *config.Settings, sessions *store.Store) workspace.Rules {
	env := a.options.Settings.Env
	executable, _ := os.Executable()
	readable := slices.Clip(s.Permissions.Readable)
	for _, dir := range ownSkills(env) {
		readable = append(readable, custom.Places(dir)...)
	}
	networks := map[config.Network]sandbox.Network{config.NetworkHosts: sandbox.Gated, config.NetworkOpen: sandbox.Open, config.NetworkCut: sandbox.Cut}
	return workspace.Rules{
		Private:   []string{env.UserFile(), env.StateDir(), executable},
		Protected: s.Permissions.Protected,
		Commands: command.Bounds{
			Env:        commandEnv(env, s.Model, env.Key(s.Model)),
			Passed:     s.Sandbox.Env,
			Unconfined: !s.Sandbox.Enabled,
			Network:    networks[s.Sandbox.Network],
			Hosts:      s.Sandbox.Hosts,
			Readable:   readable,
			Writable:   s.Sandbox.Writable,
			Scratch:    store.CacheFolder(env.StateDir(), dir),
		},
		Journal: journal{sessions, session, time.Now().Format("2006-01-02T150405.000")},
		Review:  a.options.Review,
		Session: session,
	}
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
		if !slices.Contains(dropped, name) && (name == "PATH" || provider.Redact(value, key) == value) {
			kept = append(kept, entry)
		}
		dropped = append(dropped, name) // the last of a name holds
	}
	return kept
}

// A journal keeps a session's content for undo in the store.
type journal struct {
	*store.Store
	session string
	batch   string // names the folder of what one undo rescues
}

func (j journal) Put(content io.Reader, size int64) (string, error) {
	return j.Store.Put(j.session, content, size)
}

func (j journal) Rescue(name string, content io.Reader) (string, error) {
	return j.Store.Rescue(j.batch, name, content)
}
