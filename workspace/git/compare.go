package git

import (
	"context"
	"slices"
	"strings"
)

// Commit returns the commit that a name such as a branch's stands for, or "".
func (g Client) Commit(ctx context.Context, dir, name string) string {
	commit, _ := g.runUntil(ctx, dir, "", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return strings.TrimSpace(commit)
}

// MergeBase returns the commit at which two others part, or "".
func (g Client) MergeBase(ctx context.Context, dir, a, b string) string {
	commit, _ := g.runUntil(ctx, dir, "", "merge-base", a, b)
	return strings.TrimSpace(commit)
}

// MainBranch returns the branch that others are merged into, or "" if there is none of the usual names.
func (g Client) MainBranch(ctx context.Context, dir string) string {
	remote, _ := g.runUntil(ctx, dir, "", "symbolic-ref", "--quiet", "--short", remotes+"origin/"+head)
	for _, name := range []string{strings.TrimSpace(remote), "main", "master", "trunk"} {
		if name != "" && g.Commit(ctx, dir, name) != "" {
			return name
		}
	}
	return ""
}

// Differing returns the files at or below a folder that differ between two commits, by their names in that
// folder. An empty from is nothing at all, and an empty to is the work tree, with the files that are not tracked yet.
func (g Client) Differing(ctx context.Context, dir, from, to string) ([]string, error) {
	options, err := g.withoutFilters(ctx, dir)
	if err != nil {
		return nil, err
	}
	args := append(options, "diff", "--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
	switch {
	case from == "":
		args = []string{"ls-files", "-z"}
	case to == "":
		args = append(args, from, "--")
	default:
		args = append(args, from, to, "--")
	}
	listing, err := g.runUntil(ctx, dir, "", args...)
	if err != nil || to != "" {
		return fields(listing), err
	}
	untracked, err := g.runUntil(ctx, dir, "", "ls-files", "-z", "--others", "--exclude-standard")
	return slices.Compact(slices.Sorted(slices.Values(fields(listing + untracked)))), err
}

// Content returns a file as a commit has it, by its name in a folder, or "" if that has none.
func (g Client) Content(ctx context.Context, dir, commit, name string) string {
	content, _ := g.runUntil(ctx, dir, "", "cat-file", "blob", commit+":./"+name)
	return content
}
