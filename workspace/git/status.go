package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Branch returns the branch that is checked out, or "" if none is. It asks git only where a file does not say.
func (g Client) Branch(ctx context.Context, at Location) string {
	branch, isBranch := strings.CutPrefix(at.BranchRef(), "refs/heads/")
	if !isBranch {
		return ""
	}
	if branch == ".invalid" { // the refs are in a table
		branch, _ = g.runUntil(ctx, at.Top, "", "symbolic-ref", "--quiet", "--short", head)
	}
	return strings.TrimSpace(branch)
}

// BranchRef returns the full name of the branch that a work tree has checked out, or "".
func (l Location) BranchRef() string {
	content, _ := os.ReadFile(filepath.Join(l.Own, head))
	if ref, isBranch := strings.CutPrefix(strings.TrimSpace(string(content)), symbolic); isBranch {
		return ref
	}
	return ""
}

// Unfinished returns what git is in the middle of, such as "merge", or "".
func (l Location) Unfinished() string {
	for _, sign := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(l.Own, sign.file)); err == nil {
			return sign.operation
		}
	}
	return ""
}

// LastCommits returns the short name and the subject of each of the newest three.
func (g Client) LastCommits(ctx context.Context, at Location) ([]string, error) {
	listing, err := g.runUntil(ctx, at.Top, "", "log", "-3", "-z", "--no-color", "--format=%h %s", head, "--")
	return fields(listing), err
}

// Subjects is like LastCommits, oldest first, for those of some commits that are still on a branch.
func (g Client) Subjects(ctx context.Context, at Location, commits []string) []string {
	listing, _ := g.runUntil(ctx, at.Top, "", "log", "-1000", "--reverse", "-z", "--no-color", "--format=%H %h %s", "--branches", head, "--")
	var subjects []string
	for _, entry := range fields(listing) {
		if name, subject, _ := strings.Cut(entry, " "); slices.Contains(commits, name) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// A Modification is a file or a folder that is not as it was committed.
type Modification struct {
	State string // as git status --short has it
	Path  string
}

// Modified returns what is not committed at or below a folder.
func (g Client) Modified(ctx context.Context, at Location, dir string) ([]Modification, error) {
	args, err := g.withoutFilters(ctx, dir)
	if err != nil {
		return nil, err
	}
	// To look into a submodule would run the filters of its own configuration.
	args = append(args, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "--untracked-files=normal", "--", ".")
	listing, err := g.runUntil(ctx, dir, "", args...)
	var all []Modification
	for _, entry := range fields(listing) {
		if len(entry) > len("XY ") {
			all = append(all, Modification{State: strings.TrimSpace(entry[:2]), Path: filepath.Join(at.Top, entry[3:])})
		}
	}
	return all, err
}

// withoutFilters returns the options that turn off each filter which git would run on a changed file.
// A filter may be a script of the project's, such as one in its .venv.
func (g Client) withoutFilters(ctx context.Context, dir string) ([]string, error) {
	listing, err := g.runUntil(ctx, dir, "", "config", "--list", "--name-only", "-z")
	var options []string
	for _, key := range fields(listing) {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return nil, errors.New("a filter has a name that no option can spell")
		}
		options = append(options, "-c", key+"=") // which is also false, for filter.NAME.required
	}
	return options, err
}
