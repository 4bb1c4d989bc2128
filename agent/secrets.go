package agent

import (
	"strings"

	"agentd/agent/config"
	"agentd/internal/secret"
	"agentd/workspace"
	"agentd/workspace/files"
)

// findSecrets returns every secret that can be known beforehand, and a finder that adds those
// of files as they change. The caller must close the finder.
func (a *Agent) findSecrets(model config.Model) (*secret.Set, *files.Finder) {
	env, secrets := a.options.Settings.Env, &secret.Set{}
	secrets.AddKey(env.Key(model))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		found, _ := secret.InVariable(name, value)
		secrets.Add(found...)
	}
	return secrets, a.options.Workspace.FindSecrets(secrets, env)
}

// Redact returns a text about a folder of the workspace without the secrets that are known there.
func (a *Agent) Redact(dir, text string) string {
	var chosen config.Model
	if settings, _, err := a.load(dir, nil); err == nil {
		chosen = settings.Model
	}
	secrets, finder := a.findSecrets(chosen)
	defer finder.Close()
	finder.Refresh()
	return secrets.Redact(text)
}

func (r *Run) redact(s string) string { return r.env.Secrets.Redact(s) }

// learnSecrets looks for new ones in what a call has read or changed, before its result is used.
func (r *Run) learnSecrets(j *job, deltas []workspace.Delta) {
	paths := j.decision.Opens
	for _, d := range deltas {
		path, _, _ := d.Versions()
		paths = append(paths, path)
	}
	r.finder.Refresh(paths...)
	r.env.Secrets.Add(files.SecretsInOutput(j.output.Text + "\n" + j.output.Diff)...)
	if j.decision.PrintsSecrets {
		r.env.Secrets.Add(secret.InSecretFile("token", j.output.Text)...)
	}
}
