package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

func (p *Parting) hasRepository() bool { return git.IsGitDir(filepath.Join(p.side().Top, ".git")) }

// CommitOf returns the commit that the project's own checkout is at, or "".
func (p *Parting) CommitOf(ctx context.Context, own *Checkout) string {
	if !p.hasRepository() {
		return ""
	}
	return own.Commands.Git().Commit(ctx, p.copy.Copy.Relocation.Original, "HEAD")
}

// MakeBranch puts the copy's work on a new branch of the project's repository. It also returns the files that it has left out.
// caughtUpTo is the workspace's commit when its changes were last merged into the copy, or "".
func (p *Parting) MakeBranch(ctx context.Context, own *Checkout, name, message, caughtUpTo string) (made git.Made, left []changes.Brought, err error) {
	into, err := p.sideOf(own)
	if err != nil {
		return made, nil, err
	}
	if !p.hasRepository() || !paths.Exists(filepath.Join(into.Top, ".git")) {
		return made, nil, errors.New("the workspace is in no git repository, so it can have no branch. Apply without one")
	}
	names, err := p.Pending(ctx)
	if err != nil {
		return made, nil, err
	}
	merge := changes.Merge{Base: p.base, From: p.side(), Into: into, Names: names}
	if marked := merge.Marked(); len(marked) > 0 {
		return made, nil, fmt.Errorf("the copy still has conflict markers in %s. Have the agent resolve them first", text.Brief(strings.Join(marked, ", "), 300))
	}
	client := own.Commands.Git()
	branch := git.Branch{Name: name, Top: into.Top, Copy: p.side().Top, Start: p.copy.Copy.Commit, CaughtUpTo: caughtUpTo, Message: message}
	// A file may have been committed, and then changed back.
	names = append(names, client.ChangedSince(ctx, branch.Copy, branch.Start)...)
	tracked := client.TrackedIn(branch.Copy)
	ignores := search.NewLookup(branch.Copy)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		pair := p.PairOf(name)
		if reason := whyNotCommitted(pair, branch.Copy, slices.Contains(tracked, pair.Path), ignores); reason != "" {
			left = append(left, changes.Brought{Name: pair.Shown, Outcome: changes.Skipped, Reason: reason})
			continue
		}
		branch.Files = append(branch.Files, git.BranchFile{Name: name, Mode: pair.After.Mode, Before: pair.Before.Content, After: pair.After.Content})
	}
	made, err = client.MakeBranch(ctx, branch)
	for _, name := range made.Unmoved {
		left = append(left, changes.Brought{Name: name, Outcome: changes.Skipped, Reason: "its new commit is only in the copy"})
	}
	return made, left, err
}

// whyNotCommitted returns "" for a file that belongs on a branch.
func whyNotCommitted(pair changes.Pair, top string, isTracked bool, ignores *search.Lookup) string {
	repository, _ := git.Find(filepath.Dir(pair.Path))
	switch {
	case isTracked:
	case repository.Top != top:
		return "it is in a submodule, or another repository"
	case pair.After.Absent:
	case ignores.Ignored(pair.Path, false):
		return "git ignores it"
	case files.IsSecret(pair.Path):
		return "it may hold secrets"
	}
	return ""
}
