package command

import (
	"slices"

	"agentd/workspace/command/sandbox"
	"agentd/workspace/git"
	"agentd/workspace/paths"
)

// findRepositories notes the repositories of the workspace's folders. That of the root comes
// first, since it is the one meant wherever nothing says otherwise.
func (c *Confinement) findRepositories() {
	r := c.runner
	for _, folder := range c.site.folders {
		repository, found := git.FindProject(folder, r.env.Home())
		// A repository around the state folder is not that of a copy in there.
		if copied := r.files.Relocation().Copy; !found || copied != "" && !paths.Within(copied, repository.Top) {
			continue
		}
		if folder == r.files.Root() {
			c.repositories = slices.Insert(c.repositories, 0, repository)
		} else {
			c.repositories = append(c.repositories, repository)
		}
		c.gitDirs = append(c.gitDirs, repository.GitDirs()...)
		c.hooks = append(c.hooks, r.hooksOf(repository, folder)...)
		if !paths.InAny(c.site.folders, repository.Top) {
			c.trees = append(c.trees, repository.Top)
		}
	}
	c.outerGitDirs = paths.Outermost(c.gitDirs)
}

// Roots returns the folders of the workspace, and the parts of its repositories that git may
// write beyond them.
func (c *Confinement) Roots() []string {
	return slices.Concat(c.site.folders, c.trees, c.outerGitDirs)
}

// OwnGitDir returns the git folder from which the refs in another are seen together with the
// HEAD of the process that writes them: that of a worktree which shares them, or else the same.
func (c *Confinement) OwnGitDir(common string, writer sandbox.Caller) string {
	var sharing []git.Location
	for _, repository := range c.repositories {
		if repository.Common == common {
			sharing = append(sharing, repository)
		}
	}
	switch len(sharing) {
	case 0:
		return common
	case 1:
		return sharing[0].Own // which spares a look at the process for each write
	}
	return holderOf(sharing, c.inCopy(writer.Dir())).Own
}

// Pushed reports whether the command has begun a push, and from which of the workspace's
// repositories, by their own git folders.
func (c *Confinement) Pushed() (gitDirs []string, pushed bool) {
	for dir := range c.pushedIn.Range {
		pushed = true
		if len(c.repositories) > 0 {
			gitDirs = append(gitDirs, holderOf(c.repositories, dir.(string)).Own)
		}
	}
	return gitDirs, pushed
}

// holderOf returns the innermost of some repositories that holds a folder, or else the first.
func holderOf(repositories []git.Location, dir string) git.Location {
	var innermost git.Location
	for _, repository := range repositories {
		if paths.Within(repository.Top, dir) && len(repository.Top) > len(innermost.Top) {
			innermost = repository
		}
	}
	if innermost.Top == "" {
		return repositories[0]
	}
	return innermost
}
