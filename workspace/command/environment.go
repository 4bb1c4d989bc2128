package command

import (
	"path"
	"slices"
	"strings"

	"agentd/internal/environ"
	"agentd/internal/permission"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace/command/network"
	"agentd/workspace/command/sandbox"
)

// setEnvironment gives the command the user's variables, less those that look secret.
func (c *Confinement) setEnvironment() {
	bounds := c.runner.bounds
	passed := slices.Concat(bounds.Passed, c.login.Variables, permission.Values(c.command.Granted, permission.Variable))
	var env []string
	for _, entry := range bounds.Env {
		name, value, _ := strings.Cut(entry, "=")
		if proxy, isProxy := network.ProxyIn(name, value); isProxy && c.spec.Network == sandbox.Gated {
			env = append(env, name+"="+proxy.ForCommands())
		} else if value, given := valueForCommands(name, value, passed); given {
			env = append(env, name+"="+value)
		} else {
			c.withheld = append(c.withheld, name)
		}
	}

	// Housekeeping would have undo copy all of the history. And a git that must only read
	// would take a folder that the model has filled for a bare repository, and run the
	// programs that its configuration names.
	git := "'gc.auto=0' 'maintenance.auto=false'"
	if c.command.ReadOnly {
		git += " 'safe.bareRepository=explicit'"
	}
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_CONFIG_PARAMETERS=") })
	env = append(env, "PWD="+c.spec.Relocation.InOriginal(c.spec.Dir), "GIT_CONFIG_PARAMETERS="+git, "GIT_OPTIONAL_LOCKS=0")
	if c.enclosed() && environ.Get(env, "UV_LINK_MODE") == "" {
		env = append(env, "UV_LINK_MODE=copy") // its cache is another mount, of which it would warn each time
	}
	c.spec.Env = slices.Concat(env, c.command.Env)
}

// valueForCommands returns what commands get of a variable, if anything. passed are globs.
func valueForCommands(name, value string, passed []string) (string, bool) {
	if _, isProxy := network.ProxyIn(name, value); isProxy || !looksSecret(name, value) || matchesAny(passed, name) {
		return value, true
	}
	// Without its registry a tool would turn to a public one, where a name may be someone else's.
	address := secret.WithoutPasswords(value)
	return address, namesRegistry(name) && !looksSecret(name, address)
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
