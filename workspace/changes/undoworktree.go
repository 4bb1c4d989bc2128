package changes

import (
	"path/filepath"
	"slices"

	"agentd/workspace/git"
	"agentd/workspace/paths"
)

// spareWorktrees takes out of some deltas each worktree that they have made and in which someone else has gone
// on. Without its other files, its link to the repository and its branch, their work there would be of no use.
func (j *Journal) spareWorktrees(deltas []Delta) []Delta {
	for _, d := range deltas {
		link := j.pathOf(d.Path)
		if filepath.Base(link) != ".git" || d.Before != nil || !d.After.isRegular() {
			continue
		}
		worktree, found := git.Find(filepath.Dir(link))
		if found && worktree.Top == filepath.Dir(link) && j.isWorkedIn(worktree, deltas) {
			deltas = j.without(worktree, deltas)
		}
	}
	return deltas
}

func (j *Journal) isPartOf(worktree git.Location, d Delta) bool {
	path := j.pathOf(d.Path)
	return paths.Within(worktree.Top, path) || paths.Within(worktree.Own, path)
}

// isWorkedIn reports whether a file of a worktree, or its reflog, is not as some deltas left it.
func (j *Journal) isWorkedIn(worktree git.Location, deltas []Delta) bool {
	last := map[storedPath]Delta{}
	for _, d := range deltas {
		// To look at a worktree is enough to have git write its index.
		if j.isPartOf(worktree, d) && d.Covered() && d.Git == nil && j.pathOf(d.Path) != filepath.Join(worktree.Own, "index") {
			last[d.Path] = d
		}
	}
	for _, d := range last {
		if now, _ := diskSnapshot(j.targetOf(d)); !sameContent(now, d.After) {
			return true
		}
	}
	return false
}

func (j *Journal) without(worktree git.Location, deltas []Delta) []Delta {
	branch := worktree.BranchRef()
	rest := []Delta{{Path: j.nameOf(worktree.Top), Uncovered: uncoveredWorkedIn}}
	for _, d := range deltas {
		if j.isPartOf(worktree, d) {
			continue
		}
		if d.Git != nil {
			change := *d.Git
			change.Refs = slices.DeleteFunc(slices.Clone(change.Refs), func(ref git.RefChange) bool { return ref.Name == branch })
			d.Git = &change
		}
		rest = append(rest, d)
	}
	return rest
}
