package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"agentd/workspace/command/places"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
)

// touchInGit is [tracker.touch] for a path in a .git.
func (t *tracker) touchInGit(ctx context.Context, dotGit, resolved string, op sandbox.Op) bool {
	created := t.confinement.Made(dotGit)
	if resolved == dotGit && op != sandbox.MakeFolder && !stampAt(dotGit).mode.IsDir() {
		return t.copy(ctx, filepath.Dir(dotGit), resolved) // the file of a submodule or a worktree
	}
	gitDir := t.gitDirOf(dotGit, resolved)
	name := files.Below(gitDir, resolved)
	// A worktree has its HEAD and its index to itself, and shares the refs.
	if own, _ := t.confinement.Repositories(); len(own) == 3 && gitDir == own[2] && name != "HEAD.lock" && name != "index.lock" {
		gitDir = own[1]
	}
	if t.watches[gitDir] == nil {
		t.watches[gitDir] = t.view.shared.runner.Git().Watch(gitDir, created)
	}
	destroys := op >= sandbox.Remove && !t.born[resolved]
	watched, err := t.watches[gitDir].Before(name, destroys)
	// A repository that is being deleted can no longer be read, so then each file counts.
	removes := op == sandbox.Remove && destroys && !created
	switch {
	case err != nil && !removes:
		if !t.confinement.Obtain(ctx, t.view.noCopyNeed(dotGit, err.Error())) {
			return false
		}
		t.uncovered(dotGit, uncoveredGit)
		return true
	case watched && !removes, t.born[resolved] && op >= sandbox.Remove:
		return true
	case !t.copy(ctx, files.Innermost(t.roots, filepath.Dir(resolved)), resolved):
		return false
	}
	t.touched[resolved].InGit = storedPath(gitDir)
	t.touched[resolved].watched = watched
	return true
}

// gitDirOf returns the git folder of the submodule or worktree in a .git that a path belongs
// to, or else that .git. One that the command has just made is so many new files.
func (t *tracker) gitDirOf(dotGit, resolved string) string {
	for dir := filepath.Dir(resolved); dir != dotGit && files.Within(dotGit, dir); dir = filepath.Dir(dir) {
		if t.watches[dir] != nil || !t.born[dir] && isRepository(dir) {
			return dir
		}
	}
	return dotGit
}

func isRepository(dir string) bool {
	has := func(name string) bool { return files.Exists(filepath.Join(dir, name)) }
	return has("HEAD") && (has("objects") || has("commondir"))
}

// finishGit returns a change for each repository that git has changed.
func (t *tracker) finishGit() (deltas []Delta) {
	pushed := t.confinement.Pushed()
	if own, _ := t.confinement.Repositories(); pushed && len(own) > 0 {
		gitDir := own[min(1, len(own)-1)] // past the .git file of a worktree
		if t.watches[gitDir] == nil {
			t.watches[gitDir] = t.view.shared.runner.Git().Watch(gitDir, false)
		}
	}
	for _, gitDir := range slices.Sorted(maps.Keys(t.watches)) {
		if !isRepository(gitDir) {
			continue
		}
		change, err := t.watches[gitDir].Finish(pushed)
		if err != nil {
			deltas = append(deltas, Delta{Path: storedPath(gitDir), Uncovered: uncoveredGit})
		} else if change != nil {
			deltas = append(deltas, Delta{Path: storedPath(gitDir), Git: change})
		}
	}
	return deltas
}

// trackedFiles is what git tracks in one rebuilt folder, while its index has one stamp.
type trackedFiles struct {
	index stamp
	paths map[string]bool
}

// trackedIn returns the files that git tracks in a folder. Every run of a test writes to
// such folders, so git is asked only if its index has changed.
func (v *View) trackedIn(folder string) map[string]bool {
	repository := places.Git(filepath.Dir(folder))
	if len(repository) == 0 {
		return map[string]bool{}
	}
	index := stampAt(filepath.Join(repository[min(1, len(repository)-1)], "index"))
	if known, ok := v.shared.tracked.Load(folder); ok && known.(trackedFiles).index == index {
		return known.(trackedFiles).paths
	}
	paths := map[string]bool{}
	for _, path := range v.shared.runner.Git().Tracked(folder) {
		paths[path] = true
	}
	v.shared.tracked.Store(folder, trackedFiles{index, paths})
	return paths
}
