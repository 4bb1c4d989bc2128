package agent

import (
	"strings"

	"agentd/agent/config"
	"agentd/agent/mcp/login"
	"agentd/internal/secret"
	"agentd/workspace"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/isolation"
)

// findSecrets returns every secret that can be known beforehand, and a finder that adds those
// of files as they change. The caller must close the finder. A copy may have
// secrets that the workspace no longer has.
func (a *Agent) findSecrets(model config.Model, copied *isolation.Copy) (*secret.Set, *files.Finder) {
	env := a.env()
	secrets := &secret.Set{}
	a.addModelSecrets(secrets, model)
	a.addServerSecrets(secrets)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		found, _ := secret.InVariable(name, value)
		secrets.Add(found...)
	}
	if copied != nil {
		return secrets, a.options.Workspace.FindSecrets(secrets, env, copied.Root)
	}
	return secrets, a.options.Workspace.FindSecrets(secrets, env)
}

// addServerSecrets adds the tokens of the user's logins to MCP servers, and what is written in
// each .mcp.json that the agent can read.
func (a *Agent) addServerSecrets(secrets *secret.Set) {
	secrets.Add(login.Secrets(a.env().StateDir())...)
	for _, folder := range a.options.Workspace.Folders() {
		secrets.Add(config.SecretsInMCPFile(folder)...)
		if repository, found := git.FindProject(folder, a.env().Get("HOME")); found && repository.Top != folder {
			secrets.Add(config.SecretsInMCPFile(repository.Top)...)
		}
	}
}

// Redact returns a text about a folder of the workspace without the secrets that are known there, or
// that can be told by their shape in it or in the texts that it quotes from.
func (a *Agent) Redact(dir, text string, quoted ...string) string {
	return a.redact(dir, nil, text, quoted)
}

// redactIn is like Redact, for a text about a checkout.
func (a *Agent) redactIn(checkout *workspace.Checkout, text string) string {
	return a.redact(checkout.Project.Path, checkout.Copy, text, nil)
}

func (a *Agent) redact(dir string, copied *isolation.Copy, text string, quoted []string) string {
	var chosen config.Model
	if settings, _, err := a.load(dir, nil); err == nil {
		chosen = settings.Model
	}
	secrets, finder := a.findSecrets(chosen, copied)
	defer finder.Close()
	finder.Refresh()
	for _, source := range append(quoted, text) {
		secrets.Add(files.SecretsInOutput(source)...)
	}
	return secrets.Redact(text)
}
