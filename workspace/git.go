package workspace

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/workspace/files"

	"agentd/internal/fault"
)

// ClosedInGit is like [Sweep.Closed], for the files that git tracks in dir's repository,
// or only for those with changes since the last commit.
func (v *View) ClosedInGit(dir string, changed bool) []string {
	program := v.shared.runner.Git().Program
	if _, err := v.locate(dir, looking); err != nil || program == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	args := []string{"ls-files", "-z"}
	if changed {
		args = []string{"diff", "HEAD", "--name-only", "--relative", "-z"}
	}
	folder := v.ws.FolderOf(dir)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = folder, slices.Concat(v.rules.Commands.Env, readingGit)
	listing, _ := cmd.Output()
	var closed []string
	for name := range strings.SplitSeq(string(listing), "\x00") {
		path := filepath.Join(folder, name)
		if (files.MayBeSecret(path) || v.protected([]string{folder}, path)) && slices.Contains([]fault.Kind{fault.Denied, fault.Protected}, fault.KindOf(v.CheckRead(path))) {
			closed = append(closed, path)
		}
	}
	return closed
}

// readingGit is the environment of a git that must only read. It would otherwise take
// a folder that the model has filled for a bare repository, and run the programs that
// its configuration names.
var readingGit = []string{"GIT_CONFIG_PARAMETERS='safe.bareRepository=explicit'", "GIT_OPTIONAL_LOCKS=0"}
