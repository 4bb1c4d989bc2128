package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace/files"
	"agentd/workspace/git"
)

// A Subject is the changes that a review is about.
type Subject struct {
	Title     string // such as "the changes that are not committed"
	Range     string // as git diff takes it
	Elsewhere string // the branch that has them, if that is not checked out
	Files     []ChangedFile
	Secrets   []secret.Value // that are on either side, also in files which the workspace no longer has

	from, to string // commits; an empty to is the files as the user sees them
}

// A ChangedFile is one file of a [Subject].
type ChangedFile struct {
	Name   string
	Diff   string // empty if there is none to show
	Remark string // what the diff does not say
}

// UnderReview returns the changes that some words mean. If the first is a branch or a commit, they
// are those between that and what is checked out. Otherwise they are those that are not committed.
func (c *Checkout) UnderReview(ctx context.Context, home string, words []string) (Subject, error) {
	repository, found := git.FindProject(c.Root, home)
	if !found {
		return Subject{}, errors.New("a review reads the changes that git shows, and this folder is in no repository")
	}
	subject, err := c.subjectOf(ctx, repository, words)
	if err != nil {
		return subject, err
	}
	differences, err := c.Commands.Git().Differing(ctx, c.Root, subject.from, subject.to)
	if err != nil {
		return subject, err
	}
	if subject.to == "" {
		differences = c.withUnsaved(differences)
	}
	const mostCompared = 300
	folders := c.Files.Folders()
	for i, d := range differences {
		file := ChangedFile{Name: d.Name}
		if c.Files.IsClosed(folders, c.Files.Abs(d.Name)) || c.Files.IsClosed(folders, c.Files.Abs(d.OldName)) {
			continue
		}
		if i < mostCompared || files.MayBeSecret(c.Files.Abs(d.OldName)) {
			file = c.compare(ctx, &subject, d)
		}
		subject.Files = append(subject.Files, file)
	}
	if len(subject.Files) == 0 {
		return subject, fmt.Errorf("there is nothing to review: this folder has none of %s. For the commits of a branch, name it or its base, as in /review main", subject.Title)
	}
	return subject, ctx.Err()
}

func (c *Checkout) subjectOf(ctx context.Context, repository git.Location, words []string) (Subject, error) {
	client := c.Commands.Git()
	here := client.Commit(ctx, c.Root, "HEAD")
	uncommitted := Subject{Title: "the changes that are not committed", Range: "HEAD", from: here}
	if len(words) == 0 {
		return uncommitted, nil
	}
	name := words[0]
	named := client.Commit(ctx, c.Root, name)
	switch {
	case named == "" && len(words) == 1:
		return Subject{}, fmt.Errorf("there is no branch or commit %q. To say what to look for, use more than one word", text.Brief(name, 80))
	case named == "" || name == "HEAD":
		return uncommitted, nil
	}
	main := client.MainBranch(ctx, c.Root)
	branch := client.Branch(ctx, repository)
	if name == branch && main != "" {
		name = main
		named = client.Commit(ctx, c.Root, main)
	}
	isMain := func(name string) bool {
		return strings.TrimPrefix(name, "origin/") == strings.TrimPrefix(main, "origin/")
	}
	base := client.MergeBase(ctx, c.Root, here, named)
	switch {
	case base == "":
		return Subject{}, fmt.Errorf("%s has no commit in common with what is checked out", name)
	case base == named, isMain(name), !isMain(branch) && base != here && c.isBase(ctx, name, base, main):
		return Subject{Title: "the changes since " + name + ", committed or not", Range: base, from: base}, nil
	}
	return Subject{Title: "the changes of " + name, Range: base + " " + named, Elsewhere: name, from: base, to: named}, nil
}

// isBase reports whether a branch is one that the user's own was made from, and not one beside it. The two part at a commit.
func (c *Checkout) isBase(ctx context.Context, name, parting, main string) bool {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "origin/"), "/")
	isLasting := slices.Contains([]string{"main", "master", "trunk", "develop", "development", "dev", "next", "staging", "release"}, name)
	return isLasting || c.Commands.Git().MergeBase(ctx, c.Root, parting, main) != parting
}

// withUnsaved adds the files whose text in the editor git cannot see.
func (c *Checkout) withUnsaved(differences []git.Difference) []git.Difference {
	for _, path := range slices.Sorted(maps.Keys(c.Files.Overlay().Unsaved([]string{c.Root}))) {
		name := c.Files.NameOf(path)
		if !slices.ContainsFunc(differences, func(d git.Difference) bool { return d.Name == name }) {
			differences = append(differences, git.Difference{Name: name, OldName: name})
		}
	}
	return differences
}
