package git

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const branches = "refs/heads/"

// Tips returns the commits that a copy's branches and the entries of its stash are at.
func (g Client) Tips(top string) []string {
	r := repository{git: g, dir: filepath.Join(top, ".git")}
	refs, _ := r.refs()
	tips := slices.Concat(commitsOf(refs, branches), r.stashed(refs))
	return slices.Compact(slices.Sorted(slices.Values(tips)))
}

// SetAside names the places with work that is newer than some [Client.Tips], and not checked out: branches, and the stash.
func (g Client) SetAside(top string, tips []string) (names []string) {
	r := repository{git: g, dir: filepath.Join(top, ".git")}
	refs, _ := r.refs()
	checkedOut := refs[head]
	if branch, isOnBranch := strings.CutPrefix(checkedOut, symbolic); isOnBranch {
		checkedOut = refs[branch]
	}
	known := slices.Concat(tips, commitsOf(refs, remotes), []string{checkedOut})
	isNew := func(commit string) bool { return !slices.Contains(tips, commit) }
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if !strings.HasPrefix(ref, branches) || !isNew(refs[ref]) {
			continue
		}
		if own, _ := r.commits([]string{refs[ref]}, known); len(own) > 0 {
			names = append(names, refName(ref))
		}
	}
	if slices.ContainsFunc(r.stashed(refs), isNew) {
		names = append(names, stashName)
	}
	return names
}

// commitsOf returns those of the refs whose names have a prefix.
func commitsOf(refs map[string]string, prefix string) (commits []string) {
	for ref, commit := range refs {
		if strings.HasPrefix(ref, prefix) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// stashed returns the commit of each entry of the stash.
func (r repository) stashed(refs map[string]string) []string {
	entries, _ := r.stash(refs)
	for i, entry := range entries {
		entries[i], _, _ = strings.Cut(entry, " ")
	}
	return entries
}
