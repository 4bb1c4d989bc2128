package workspace

import (
	"context"
	"slices"

	"agentd/workspace/changes"
	"agentd/workspace/files"
	"agentd/workspace/git"
)

// A Survey is where the work in a checkout stands.
type Survey struct {
	Top []files.Entry // what is at the root

	InGit      bool
	Branch     string // "" if none is checked out
	Unfinished string // such as a merge
	Commits    []string
	Modified   []git.Modification // by name
	Compared   bool               // Modified is known
}

// Survey looks at the checkout. It leaves out protected files, and what git has not told when ctx ends.
func (c *Checkout) Survey(ctx context.Context, home string) Survey {
	var s Survey
	folders := c.Files.Folders()
	s.Top, _ = c.Files.List(c.Root)
	s.Top = slices.DeleteFunc(s.Top, func(e files.Entry) bool { return e.Name == ".git" || c.Files.IsClosed(folders, c.Files.Abs(e.Name)) })

	repository, found := git.FindProject(c.Root, home)
	if !found {
		return s
	}
	client := c.Commands.Git()
	modified := inBackground(ctx, func() ([]git.Modification, error) { return client.Modified(ctx, repository, c.Root) })
	commits := inBackground(ctx, func() ([]string, error) { return client.LastCommits(ctx, repository) })
	s.InGit = true
	s.Branch = client.Branch(ctx, repository)
	s.Unfinished = repository.Unfinished()
	s.Commits, _ = commits()
	s.Modified, s.Compared = modified()

	s.Modified = slices.DeleteFunc(s.Modified, func(m git.Modification) bool { return c.Files.IsClosed(folders, m.Path) })
	for i, m := range s.Modified {
		s.Modified[i].Path = c.Files.NameOf(m.Path)
	}
	return s
}

// History returns the branch that is checked out, if any, and the commits that some deltas have
// made and that still stand, each by its short name and subject.
func (c *Checkout) History(ctx context.Context, home string, deltas []changes.Delta) (branch string, commits []string) {
	repository, found := git.FindProject(c.Root, home)
	if !found {
		return "", nil
	}
	var made []string
	for _, d := range deltas {
		if d.Git != nil {
			made = append(made, d.Git.Made...)
		}
	}
	client := c.Commands.Git()
	if len(made) > 0 {
		commits = client.Subjects(ctx, repository, made)
	}
	return client.Branch(ctx, repository), commits
}

// inBackground starts to ask git, and returns a wait for its answer. That ends with ctx even where
// git does not, as on a network drive or behind a wrapper.
func inBackground[T any](ctx context.Context, ask func() (T, error)) (wait func() (answer T, ok bool)) {
	answers := make(chan T, 1)
	go func() {
		defer close(answers)
		if answer, err := ask(); err == nil {
			answers <- answer
		}
	}()
	return func() (answer T, ok bool) {
		select {
		case answer, ok = <-answers:
		case <-ctx.Done():
			if len(answers) > 0 {
				return <-answers, true
			}
		}
		return answer, ok
	}
}
