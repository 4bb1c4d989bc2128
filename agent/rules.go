package agent

import (
	"os"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/agent/custom"
	"agentd/agent/provider"
	"agentd/agent/session"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
)

// rules returns the bounds that the settings put on a session's work in a folder. Without a store, nothing is kept for undo.
func (a *Agent) rules(id, dir string, s *config.Settings, store *session.Store) workspace.Rules {
	env := a.env()
	executable, _ := os.Executable()
	readable := slices.Clip(s.Permissions.Readable)
	for _, dir := range ownSkills(env) {
		readable = append(readable, custom.Places(dir)...)
	}
	networks := map[config.Network]sandbox.Network{config.NetworkHosts: sandbox.Gated, config.NetworkOpen: sandbox.Open, config.NetworkCut: sandbox.Cut}
	rules := workspace.Rules{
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
			Scratch:    session.CacheFolder(env.StateDir(), dir),
		},
		Review:  a.options.Review,
		Session: id,
	}
	if store != nil {
		rules.Outputs = session.OutputFolder(env.StateDir(), id)
		rules.Store = store.Journal(id)
	}
	return rules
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

// openForReading returns the files of a folder as no session has seen them. The caller must close it.
func (a *Agent) openForReading(dir string, settings *config.Settings) *workspace.Checkout {
	return a.options.Workspace.Open(workspace.ProjectAt(dir), a.rules("", dir, settings, nil), nil)
}

// openWorking returns the files as a session may use them between runs: those of its copy, or the
// workspace's own. The caller must close it.
func (a *Agent) openWorking(info session.Info, inCopy bool, store *session.Store, seen map[string]string, review *changes.Review) (*workspace.Checkout, error) {
	settings, _, err := a.load(info.Workspace, nil)
	if err != nil {
		return nil, err
	}
	project := workspace.ProjectAt(info.Workspace)
	rules := a.rules(info.ID, info.Workspace, settings, store)
	rules.Review = review
	if !inCopy {
		return a.options.Workspace.Open(project, rules, seen), nil
	}
	copied, err := a.openCopy(info.ID)
	if err != nil {
		return nil, err
	}
	return a.options.Workspace.OpenCopy(project, copied, rules, seen), nil
}
