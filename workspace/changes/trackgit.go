package changes

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/command/sandbox"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// beforeWriteInGit is [tracker.beforeWrite] for a path in a .git.
func (t *tracker) beforeWriteInGit(ctx context.Context, dotGit, resolved string, op sandbox.Op) (mayGoOn bool) {
	created := t.confinement.Made(dotGit)
	if resolved == dotGit && op != sandbox.MakeFolder && !disk.StampAt(dotGit).Mode.IsDir() {
		return t.copy(ctx, filepath.Dir(dotGit), resolved) // the file of a submodule or a worktree
	}
	gitDir := t.gitDirOf(dotGit, resolved)
	name := paths.Below(gitDir, resolved)
	// A worktree has its HEAD and its index to itself, and shares the refs.
	if name != "HEAD.lock" && name != "index.lock" {
		gitDir = t.confinement.OwnGitDir(gitDir, t.writer)
	}
	if !created && !t.movesRefs && (name == "HEAD.lock" || strings.HasPrefix(name, "refs/heads/")) {
		t.movesRefs = true
		t.intend(Delta{Path: t.journal.nameOf(gitDir), Uncovered: uncoveredGitCrash})
	}
	destroys := removes(op) && !t.isNew[resolved]
	inWatch, err := t.watch(gitDir, created).Before(name, destroys)
	// A repository that is being deleted can no longer be read, so then each file counts.
	mayBeDeleting := op == sandbox.Remove && destroys && !created
	if err != nil && !mayBeDeleting {
		if !t.obtain(ctx, t.journal.noCopyNeed(dotGit, err.Error())) {
			return false
		}
		t.leaveOut(dotGit, uncoveredGit)
		return true
	}
	if inWatch && !mayBeDeleting || removes(op) && t.isNew[resolved] {
		return true
	}
	if !t.copy(ctx, paths.Innermost(t.roots, filepath.Dir(resolved)), resolved) {
		return false
	}
	t.touched[resolved].InGit = t.journal.nameOf(gitDir)
	t.touched[resolved].inWatch = inWatch
	return true
}

// watch returns the watch on a git folder, which it begins if there is none.
func (t *tracker) watch(gitDir string, created bool) *git.Watch {
	if t.gitWatches[gitDir] == nil {
		t.gitWatches[gitDir] = t.journal.git().Watch(gitDir, created)
	}
	return t.gitWatches[gitDir]
}

// gitDirOf returns the git folder of the submodule or worktree in a .git that a path belongs
// to, or else that .git. One that the command has just made is so many new files.
func (t *tracker) gitDirOf(dotGit, resolved string) string {
	for dir := filepath.Dir(resolved); dir != dotGit && paths.Within(dotGit, dir); dir = filepath.Dir(dir) {
		if t.gitWatches[dir] != nil || !t.isNew[dir] && git.IsGitDir(dir) {
			return dir
		}
	}
	return dotGit
}

// finishGit returns a change for each repository that git has changed.
func (t *tracker) finishGit() []Delta {
	pushedFrom, pushed := t.confinement.Pushed()
	for _, gitDir := range pushedFrom {
		t.watch(gitDir, false) // a push to an address writes nothing in its own repository
	}
	var deltas []Delta
	for _, gitDir := range slices.Sorted(maps.Keys(t.gitWatches)) {
		if !git.IsGitDir(gitDir) {
			continue
		}
		change, err := t.gitWatches[gitDir].Finish(pushed)
		if err != nil {
			deltas = append(deltas, Delta{Path: t.journal.nameOf(gitDir), Uncovered: uncoveredGit})
		} else if change != nil {
			deltas = append(deltas, Delta{Path: t.journal.nameOf(gitDir), Git: change})
		}
	}
	return deltas
}

// trackedFiles is what git tracks in one rebuilt folder, while its index has one stamp.
type trackedFiles struct {
	index disk.Stamp
	paths map[string]bool
}

// trackedIn returns the files that git tracks in a folder. Every run of a test writes to
// such folders, so git is asked only if its index has changed.
func (j *Journal) trackedIn(folder string) map[string]bool {
	repository, found := git.Find(filepath.Dir(folder))
	if !found {
		return map[string]bool{}
	}
	index := disk.StampAt(filepath.Join(repository.Own, "index"))
	if known, ok := j.tracked.Load(folder); ok && known.(trackedFiles).index == index {
		return known.(trackedFiles).paths
	}
	tracked := map[string]bool{}
	for _, path := range j.git().Tracked(folder) {
		tracked[path] = true
	}
	j.tracked.Store(folder, trackedFiles{index, tracked})
	return tracked
}
