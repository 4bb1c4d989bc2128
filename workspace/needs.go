package workspace

import (
	"agentd/internal/permission"
	"agentd/workspace/command"
	"agentd/workspace/command/places"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
)

// Each of the methods that return a need and a flag says what a call would need the user's
// yes for. The flag is false if it needs none, or none would help.

// StartupNeed is for changing a file that an editor, a shell or git runs by itself.
func (v *View) StartupNeed(path string) (permission.Need, bool) {
	// The name counts as well as where a link leads.
	for _, how := range []access{removing, looking} {
		t, err := v.locate(path, how)
		if err != nil {
			continue
		}
		if runner := v.shared.runner.RunBy(t.folder, t.resolved); runner != "" {
			return command.StartupNeed(t.name, runner), true
		}
	}
	return permission.Need{}, false
}

// ReadNeed is for a command's reading of a path outside the workspace.
func (v *View) ReadNeed(path string) (permission.Need, bool) {
	resolved := v.Path(path)
	if !v.shared.runner.Hides(command.Site{Folders: v.ws.Folders(), Private: v.rules.Private}, resolved) {
		return permission.Need{}, false
	}
	return v.shared.runner.ReadNeed(resolved, v.rules.Private)
}

// VariableNeed is for a command's use of an environment variable.
func (v *View) VariableNeed(name string) (permission.Need, bool) {
	return v.shared.runner.VariableNeed(name)
}

// LoginNeed is for a program's use of the user's credentials. It must be the user's own, and not
// one of that name in the workspace.
func (v *View) LoginNeed(login, program string) (permission.Need, bool) {
	if files.Innermost(v.ws.Folders(), places.Env(v.rules.Commands.Env).Program(program)) != "" {
		return permission.Need{}, false
	}
	return v.shared.runner.LoginNeed(login)
}

// CanMask reports whether a command can be shown an empty file in place of a secret one.
func (v *View) CanMask() bool {
	return !v.rules.Commands.Unconfined && sandbox.Probe().Level >= sandbox.Mounts
}
