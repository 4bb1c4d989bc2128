package command

import (
	"maps"
	"os"
	"slices"
	"strings"

	"agentd/internal/environ"
	"agentd/internal/permission"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// Each of the methods that return a need and a flag says what a call would need the user's
// yes for. The flag is false if it needs none, or none would help.

// StartupNeed is for changing a file that an editor, a shell or git runs by itself.
func (r *Runner) StartupNeed(path string) (permission.Need, bool) {
	// The name counts as well as where a link leads.
	for _, access := range []files.Access{files.Removing, files.Looking} {
		target, err := r.files.Locate(path, access)
		if err != nil {
			continue
		}
		if program := r.runBy(target.Folder, r.hooks(target.Folder), target.Path); program != "" {
			return startupNeed(target.Name, program), true
		}
	}
	return permission.Need{}, false
}

func startupNeed(name, program string) permission.Need {
	return permission.Need{
		Reason: "it wants to change " + name + ", which " + program + " runs outside the sandbox",
		Grant:  permission.Grant{Kind: permission.Edit, Value: name},
	}
}

// ReadNeed is for a command's reading of a path outside the workspace.
func (r *Runner) ReadNeed(path string) (permission.Need, bool) {
	resolved := r.files.Path(path)
	c := r.confine(Command{ReadOnly: true}, site{folders: r.files.Folders(), private: r.files.Private(), shadows: &Shadows{}})
	if !c.spec.Confined || c.spec.Access(resolved) != sandbox.Unseen {
		return permission.Need{}, false
	}
	return r.hiddenReadNeed(resolved)
}

// hiddenReadNeed is ReadNeed for a real path that is known to be out of commands' sight.
func (r *Runner) hiddenReadNeed(resolved string) (permission.Need, bool) {
	need := permission.Need{
		Reason: "it wants to read " + resolved + ", and your home folder is closed to commands",
		Grant:  permission.Grant{Kind: permission.Read, Value: resolved},
	}
	if credentials := paths.Innermost(r.machine().credentials, resolved); credentials != "" {
		need.Reason = "it wants to read " + credentials + ", which holds your credentials"
		need.Grant.Value = credentials
		need.Once = true // else any later script would have them
	}
	info, err := os.Stat(resolved)
	isSocket := err == nil && info.Mode()&os.ModeSocket != 0 // which is asked about when it is connected to
	return need, !isSocket && !paths.InAny(r.files.Private(), resolved)
}

// VariableNeed is for a command's use of an environment variable.
func (r *Runner) VariableNeed(name string) (permission.Need, bool) {
	_, given := valueForCommands(name, environ.Get(r.bounds.Env, name), r.bounds.Passed)
	return variableNeed(name), !given
}

func variableNeed(name string) permission.Need {
	return permission.Need{
		Reason: "it wants the variable " + name + ", which looks secret",
		Grant:  permission.Grant{Kind: permission.Variable, Value: name},
	}
}

// LoginNeed is for a program's use of the user's credentials. It must be the user's own, and not
// one of that name in the workspace.
func (r *Runner) LoginNeed(login, program string) (permission.Need, bool) {
	if paths.InAny(r.files.Folders(), r.files.Relocation().InCopy(r.env.Program(program))) {
		return permission.Need{}, false
	}
	return permission.Need{
		Reason: "it wants your credentials for " + login + ", with which it acts as you",
		Grant:  permission.Grant{Kind: permission.Credentials, Value: login},
	}, r.withholdsLogin(login)
}

// withholdsLogin reports whether the user has files or variables of a login that commands do not get.
func (r *Runner) withholdsLogin(name string) bool {
	login := r.env.Logins()[name]
	m := r.machine()
	withheld := slices.Concat(m.credentials, slices.Collect(maps.Keys(m.stripped)))
	for _, place := range r.files.RealPaths(slices.Concat(login.Paths, login.Sockets)) {
		if slices.ContainsFunc(withheld, func(path string) bool { return paths.Within(place, path) }) {
			return true
		}
	}
	return slices.ContainsFunc(r.bounds.Env, func(entry string) bool {
		variable, value, _ := strings.Cut(entry, "=")
		return matchesAny(login.Variables, variable) && looksSecret(variable, value)
	})
}

// CanMask reports whether a command can be shown an empty file in place of a secret one.
func (r *Runner) CanMask() bool {
	return !r.bounds.Unconfined && sandbox.Probe().Level >= sandbox.Mounts
}
