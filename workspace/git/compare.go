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

// A Difference is a file that is not the same on both sides of a comparison.
type Difference struct {
	Name    string
	OldName string // the same, unless git has seen a rename

	// As git has them, such as 100755. Both are empty for a file that is not tracked.
	OldMode, NewMode string
}

// The modes of what is no regular file.
const (
	ModeAbsent    = "000000"
	ModeLink      = "120000"
	ModeSubmodule = "160000"
)

// Differing returns the files at or below a folder that differ between two commits, by their names in that folder.
// An empty from is nothing at all. An empty to is the index and the work tree, with the files that are not tracked yet.
func (g Client) Differing(ctx context.Context, dir, from, to string) ([]Difference, error) {
	options, err := g.withoutFilters(ctx, dir)
	if err != nil {
		return nil, err
	}
	var all []Difference
	listed := map[string]bool{}
	add := func(d Difference) {
		if !listed[d.Name] {
			all = append(all, d)
		}
		listed[d.Name] = true
		listed[d.OldName] = true
	}
	comparisons := [][]string{{from}, {"--cached", from}}
	untracked := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	switch {
	case from == "":
		comparisons = nil
		untracked = append(untracked, "--cached")
	case to != "":
		comparisons = [][]string{{from, to}}
	}
	for _, sides := range comparisons {
		// To look into a submodule would run the filters of its own configuration.
		diff := []string{"diff", "--raw", "-z", "--relative", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}
		listing, err := g.runUntil(ctx, dir, "", slices.Concat(options, diff, sides, []string{"--"})...)
		if err != nil {
			return nil, err
		}
		for _, d := range parseRaw(fields(listing)) {
			add(d)
		}
	}
	if to != "" {
		return all, nil
	}
	listing, err := g.runUntil(ctx, dir, "", untracked...)
	for _, name := range fields(listing) {
		add(Difference{Name: name, OldName: name})
	}
	return all, err
}

// parseRaw reads entries of the form ":MODE MODE OBJECT OBJECT STATUS", each followed by a name, or for a rename by two.
func parseRaw(fields []string) (all []Difference) {
	for len(fields) >= 2 {
		words := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		names := 1
		if len(words) == 5 && words[4][0] == 'R' {
			names = 2
		}
		if len(words) != 5 || len(fields) <= names {
			break
		}
		all = append(all, Difference{OldName: fields[1], Name: fields[names], OldMode: words[0], NewMode: words[1]})
		fields = fields[names+1:]
	}
	return all
}

// Content returns a file as a commit has it, by its name in a folder, or "" if that has none.
func (g Client) Content(ctx context.Context, dir, commit, name string) string {
	content, _ := g.runUntil(ctx, dir, "", "cat-file", "blob", commit+":./"+name)
	return content
}
