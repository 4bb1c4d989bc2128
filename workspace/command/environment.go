package command

import (
	"maps"
	"path"
	"slices"
	"strings"

	"agentd/internal/permission"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace/command/network"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
)

// setEnvironment gives the command the user's variables, less those that look secret.
func (c *Confinement) setEnvironment() {
	bounds := c.runner.bounds
	passed := slices.Concat(bounds.Passed, c.login.Variables, permission.Values(c.command.Granted, permission.Variable))
	var env []string
	for _, entry := range bounds.Env {
		name, value, _ := strings.Cut(entry, "=")
		proxy, isProxy := network.ProxyIn(name, value)
		switch {
		case isProxy && c.spec.Network == sandbox.Gated:
			value = proxy.ForCommands()
		case isProxy, !looksSecret(name, value), matchesAny(passed, name):
		case namesRegistry(name) && !looksSecret(name, secret.WithoutPasswords(value)):
			// Without it the tool would turn to a public registry, where a name may be someone else's.
			value = secret.WithoutPasswords(value)
		default:
			c.withheld = append(c.withheld, name)
			continue
		}
		env = append(env, name+"="+value)
	}

	// Housekeeping would have undo copy all of the history. And a git that must only read
	// would take a folder that the model has filled for a bare repository, and run the
	// programs that its configuration names.
	git := "'gc.auto=0' 'maintenance.auto=false'"
	if c.command.ReadOnly {
		git += " 'safe.bareRepository=explicit'"
	}
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_CONFIG_PARAMETERS=") })
	c.spec.Env = append(env, "PWD="+c.runner.dir, "GIT_CONFIG_PARAMETERS="+git, "GIT_OPTIONAL_LOCKS=0")
}

func looksSecret(name, value string) bool {
	_, looks := secret.InVariable(name, value)
	return looks
}

func namesRegistry(variable string) bool {
	return text.Mentions(strings.ToLower(variable), "index", "registr", "proxy", "mirror", "find_links")
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, name)
		return matches
	})
}

// VariableNeed returns what a command needs to get a variable, and false if it gets it
// anyway or there is none.
func (r *Runner) VariableNeed(name string) (permission.Need, bool) {
	for _, entry := range r.bounds.Env {
		if value, found := strings.CutPrefix(entry, name+"="); found && looksSecret(name, value) && !matchesAny(r.bounds.Passed, name) {
			return variableNeed(name), true
		}
	}
	return permission.Need{}, false
}

func variableNeed(name string) permission.Need {
	return permission.Need{
		Reason: "it wants the variable " + name + ", which looks secret",
		Grant:  permission.Grant{Kind: permission.Variable, Value: name},
	}
}

// LoginNeed returns what a command needs to use a login, and false if the user has none such.
func (r *Runner) LoginNeed(name string) (permission.Need, bool) {
	login := r.env.Logins()[name]
	m := r.machine()
	withheld := slices.Concat(m.credentials, slices.Collect(maps.Keys(m.stripped)))
	exists := slices.ContainsFunc(r.RealPaths(slices.Concat(login.Paths, login.Sockets)), func(path string) bool {
		return slices.ContainsFunc(withheld, func(held string) bool { return files.Within(path, held) })
	})
	exists = exists || slices.ContainsFunc(r.bounds.Env, func(entry string) bool {
		variable, value, _ := strings.Cut(entry, "=")
		return matchesAny(login.Variables, variable) && looksSecret(variable, value)
	})
	return permission.Need{
		Reason: "it wants your credentials for " + name + ", with which it acts as you",
		Grant:  permission.Grant{Kind: permission.Credentials, Value: name},
	}, exists
}
