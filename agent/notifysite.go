package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/internal/environ"
	"agentd/internal/script"
	"agentd/workspace"
)

// A notifySite is where notify hooks run: outside the sandbox, with the user's secrets. So nothing
// that they run may come from where the agent can write.
type notifySite struct {
	dir      string
	env      []string
	writable []string // by the agent
}

func (a *Agent) notifySite(s *config.Settings, checkout *workspace.Checkout) notifySite {
	env := a.env()
	writable := slices.Concat([]string{checkout.Project.Path}, checkout.Files.Folders(), checkout.Files.RealPaths(s.Sandbox.Writable))
	dir := keyCommandFolder(env)
	for environ.LeadsInto(dir, writable) && dir != filepath.Dir(dir) { // the workspace may be the home folder
		dir = filepath.Dir(dir)
	}
	return notifySite{dir: dir, env: environ.Apart(commandEnv(env, s.Model, env.Key(s.Model)), writable...), writable: writable}
}

// admit returns the shell for a command, or why it must not run. It keeps the user from an
// oversight. What a script elsewhere goes on to run is beyond it.
func (s notifySite) admit(command string) (shell string, err error) {
	const advice = "It runs outside the sandbox, so keep what it uses outside the workspace"
	places := script.PlacesIn(command, s.dir, s.env)
	if places.Unknown != "" {
		return "", fmt.Errorf("%s is only known once it runs, and could be where the agent can write. %s", places.Unknown, advice)
	}
	for _, name := range places.Names {
		if program, err := environ.FindProgram(s.env, name); err == nil {
			places.Paths = append(places.Paths, program)
		}
	}
	for _, path := range places.Paths {
		if environ.LeadsInto(path, s.writable) {
			return "", fmt.Errorf("the agent can change %s. %s", filepath.Clean(path), advice)
		}
	}
	for name := range strings.FieldsSeq("bash sh") {
		if shell, err := environ.FindProgram(s.env, name); err == nil && !environ.LeadsInto(shell, s.writable) {
			return shell, nil
		}
	}
	return "", errors.New("neither bash nor sh is on PATH")
}
