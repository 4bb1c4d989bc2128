package workspace

import (
	"path/filepath"
	"slices"

	"agentd/internal/secret"
	"agentd/workspace/command/places"
	"agentd/workspace/files"
)

// FindSecrets adds to a set the secrets in the workspace's files and git remotes, and in the
// usual files of the user's home. The caller must close the finder.
func (w *Workspace) FindSecrets(set *secret.Set, env []string) *files.Finder {
	named := slices.Concat(places.Env(env).TokenFiles(), places.Env(env).Settings())
	roots := slices.Clone(w.Folders())
	for _, folder := range w.Folders() {
		repository := places.Git(folder)
		for _, gitDir := range repository {
			named = append(named, filepath.Join(gitDir, "config"))
		}
		// Commands can read all of the repository, and a test often loads the .env at its top.
		if len(repository) > 0 && filepath.Dir(repository[0]) != realPath(places.Env(env).Home()) {
			roots = append(roots, filepath.Dir(repository[0]))
		}
	}
	return files.NewFinder(set, files.Outermost(roots), named)
}

// isSecret reports whether a real path is a secret file, or among the user's credentials.
func (v *View) isSecret(resolved string) bool {
	return files.IsSecret(resolved) || files.Innermost(v.shared.credentials(), resolved) != ""
}

// CanHideSecrets reports whether all that looks secret in a file is distinct enough to be replaced.
func (v *View) CanHideSecrets(path string) bool {
	resolved := v.Path(path)
	return !v.protected(v.ws.Folders(), resolved) && !v.private(resolved) && (len(files.SecretsIn(resolved)) > 0 || !secret.Holds(files.ReadSettings(resolved)))
}
