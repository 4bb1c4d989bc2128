package files

import (
	"path/filepath"

	"agentd/internal/environ"
	"agentd/workspace/paths"
)

// Installed returns a program on the user's PATH, or "", with the environment to run it in. It passes
// over those in the workspace, as in a .venv, since the agent could have written them.
func (b *Boundary) Installed(name string) (program string, env []string) {
	for _, dir := range filepath.SplitList(environ.Get(b.env, "PATH")) {
		found, err := environ.FindProgram([]string{"PATH=" + dir}, name)
		if err == nil && !paths.InAny(b.Folders(), paths.Real(dir)) && !paths.InAny(b.Folders(), paths.Real(found)) {
			return found, b.env
		}
	}
	return "", nil
}
