package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/git"
)

// A Subject is the changes that a review is about.
type Subject struct {
	Title     string // such as "the changes that are not committed"
	Range     string // as git diff takes it
	Elsewhere string // the branch that has them, if that is not checked out
	Files     []ChangedFile

	from, to string // commits; an empty to is the files as the user sees them
}

// A ChangedFile is one file of a [Subject].
type ChangedFile struct {
	Name   string
	Diff   string // empty if there is a remark instead
	Remark string
	Texts  []string // that the diff is from, which may show where a secret in it begins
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
	names, err := c.Commands.Git().Differing(ctx, c.Root, subject.from, subject.to)
	if err != nil {
		return subject, err
	}
	if subject.to == "" {
		names = slices.Compact(slices.Sorted(slices.Values(append(names, c.unsavedNames()...))))
	}
	const mostCompared = 300
	for i, name := range names {
		file, differs := ChangedFile{Name: name}, true
		if i < mostCompared {
			file, differs = c.compare(ctx, subject, name)
		}
		if differs && !c.Files.IsClosed(c.Files.Folders(), c.Files.Abs(name)) {
			subject.Files = append(subject.Files, file)
		}
	}
	if len(subject.Files) == 0 {
		return subject, fmt.Errorf("there is nothing to review among %s. For the commits of a branch, name it or its base, as in /review main", subject.Title)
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
	isMain := strings.TrimPrefix(name, "origin/") == strings.TrimPrefix(main, "origin/")
	if name == client.Branch(ctx, repository) && main != "" {
		name = main
		named = client.Commit(ctx, c.Root, main)
		isMain = true
	}
	base := client.MergeBase(ctx, c.Root, here, named)
	switch {
	case base == "":
		return Subject{}, fmt.Errorf("%s has no commit in common with what is checked out", name)
	case isMain || base == named:
		return Subject{Title: "the changes since " + name + ", committed or not", Range: base, from: base}, nil
	}
	return Subject{Title: "the changes of " + name, Range: base + " " + named, Elsewhere: name, from: base, to: named}, nil
}

// unsavedNames returns the files whose text in the editor git cannot see.
func (c *Checkout) unsavedNames() (names []string) {
	for _, path := range slices.Sorted(maps.Keys(c.Files.Overlay().Unsaved(c.Files.Folders()))) {
		if c.Files.CheckRead(path) == nil {
			names = append(names, c.Files.NameOf(path))
		}
	}
	return names
}

// compare makes the diff itself, so that it has unsaved text, no secret file, and nothing of a filter's or a diff driver's.
func (c *Checkout) compare(ctx context.Context, subject Subject, name string) (file ChangedFile, differs bool) {
	file.Name = name
	if c.Files.CheckRead(name) != nil {
		file.Remark = "(closed to you)"
		return file, true
	}
	committed := func(commit string) (string, bool) {
		if commit == "" {
			return "", true
		}
		content, _, isText := text.Decode([]byte(c.Commands.Git().Content(ctx, c.Root, commit, name)))
		return content, isText
	}
	before, wasText := committed(subject.from)
	after, isText := committed(subject.to)
	if subject.to == "" {
		var err error
		after, err = c.Files.Peek(name)
		isText = err == nil || fault.KindOf(err) == fault.NotFound
	}
	if !wasText || !isText {
		file.Remark = "(binary or large)"
		return file, true
	}
	file.Texts = []string{before, after}
	file.Diff = text.Unified(name, text.LF(before), text.LF(after))
	return file, file.Diff != ""
}
