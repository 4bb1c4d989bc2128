package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// Tips returns the commits that a repository's branches and the entries of its stash are at.
func (g Client) Tips(ctx context.Context, top string) []string {
	tips := slices.AppendSeq(g.stashed(ctx, top), maps.Values(g.branches(ctx, top)))
	return slices.Compact(slices.Sorted(slices.Values(tips)))
}

// SetAside names the places with work that is newer than some [Client.Tips], and not checked out: branches, and the stash.
func (g Client) SetAside(ctx context.Context, top string, tips []string) (names []string) {
	isNew := func(commit string) bool { return !slices.Contains(tips, commit) }
	var known strings.Builder
	for _, commit := range objects(append([]string{g.Commit(ctx, top, head)}, tips...)...) {
		known.WriteString("^" + commit + "\n")
	}
	branches := g.branches(ctx, top)
	for _, ref := range slices.Sorted(maps.Keys(branches)) {
		if !isNew(branches[ref]) {
			continue
		}
		if own, _ := g.runUntil(ctx, top, known.String(), "rev-list", "-1", "--ignore-missing", "--stdin", ref, "--not", "--remotes"); own != "" {
			names = append(names, refName(ref))
		}
	}
	if slices.ContainsFunc(g.stashed(ctx, top), isNew) {
		names = append(names, stashName)
	}
	return names
}

// branches returns the commit of each, by its ref.
func (g Client) branches(ctx context.Context, top string) map[string]string {
	listing, _ := g.runUntil(ctx, top, "", "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads")
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		commit, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		commits[ref] = commit
	}
	return commits
}

func (g Client) stashed(ctx context.Context, top string) []string {
	listing, _ := g.runUntil(ctx, top, "", "rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there is none
	return strings.Fields(listing)
}
