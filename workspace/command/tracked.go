package command

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/internal/fault"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// readingGit is the environment of a git that must only read. It would otherwise take
// a folder that the model has filled for a bare repository, and run the programs that
// its configuration names.
var readingGit = []string{"GIT_CONFIG_PARAMETERS='safe.bareRepository=explicit'", "GIT_OPTIONAL_LOCKS=0"}

// ClosedInGit is like [files.Sweep.Closed], for what a git command in dir could print: the files
// that git tracks, or only those with changes since the last commit.
func (r *Runner) ClosedInGit(dir string, changed bool) []string {
	program := r.Git().Program
	if _, err := r.files.Locate(dir, files.Looking); err != nil || program == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	args := []string{"ls-files", "-z"}
	if changed {
		args = []string{"diff", "HEAD", "--name-only", "--relative", "-z"}
	}
	folder := paths.Innermost(r.files.Folders(), paths.Real(dir))
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = folder
	cmd.Env = slices.Concat(r.bounds.Env, readingGit)
	listing, _ := cmd.Output()

	var closed []string
	for name := range strings.SplitSeq(string(listing), "\x00") {
		path := filepath.Join(folder, name)
		if !files.MayBeSecret(path) && !r.files.Protects([]string{folder}, path) {
			continue
		}
		if refusal := fault.KindOf(r.files.CheckRead(path)); refusal == fault.Denied || refusal == fault.Protected {
			closed = append(closed, path)
		}
	}
	return closed
}
