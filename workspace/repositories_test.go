package workspace

import (
	"path/filepath"
	"strings"
	"testing"

	"agentd/internal/permission"
	"agentd/test/rig"
	"agentd/workspace/command"
)

// openRepositories makes the repositories a, b, c and main, with a worktree of the last, and
// opens some of them. It returns the checkout of one.
func openRepositories(t *testing.T, p *rig.Project, opened, root string) *Checkout {
	rig.Require(t, Enforced().Traced, "a command's writes cannot be watched here")
	asUser(t, p, p.Dir, `
		for name in a b c main; do git init -qb main $name; git -C $name commit -qm first --allow-empty; done
		git -C main worktree add -qb side ../worktree`)
	ws := newWorkspace(t)
	for name := range strings.FieldsSeq(opened) {
		rig.Must(t, ws.AddFolder(p.Path(name)))
	}
	rules := commandRules(t, p)
	rules.Commands.Writable = []string{filepath.Join(p.Root, "remote.git")}
	return openIn(t, ws, p.Path(root), rules)
}

func TestGitIsUndoneInTheRightOneOfSeveralRepositories(t *testing.T) {
	for _, c := range []struct{ opened, root, dir string }{
		{"a b c", "c", "c"},
		{"a b c", "a", "c"},
		{"a worktree", "worktree", "worktree"},
		{"worktree a", "a", "worktree"},
		{"main worktree", "worktree", "worktree"},
		{"worktree main", "main", "main"},
		{"main worktree", "main", "worktree"},
		{"main worktree", "worktree", "main"},
	} {
		t.Run(c.opened+" from "+c.root+" in "+c.dir, func(t *testing.T) {
			p := rig.NewProject(t)
			checkout := openRepositories(t, p, c.opened, c.root)
			const state = "git branch --format='%(HEAD) %(refname) %(subject)'; git status --short"
			before := asUser(t, p, p.Path(c.dir), state)

			script := "cd ../" + c.dir + " && git switch -qc topic && echo a > a.txt && git add . && git commit -qm second"
			mustRun(t, checkout, command.Command{Script: script, Git: command.GitWrites})
			deltas := checkout.Changes.Deltas()
			var repositories []string
			for _, d := range deltas {
				if d.Git != nil {
					repositories = append(repositories, checkout.Files.Abs(string(d.Path)))
				}
			}
			rig.Equal(t, repositories, []string{asUser(t, p, p.Path(c.dir), "git rev-parse --absolute-git-dir")})
			undo(t, checkout, deltas)
			rig.Equal(t, asUser(t, p, p.Path(c.dir), state), before)
		})
	}
}

func TestAPushIsRecordedForTheRepositoryThatMadeIt(t *testing.T) {
	for _, c := range []struct{ opened, root, dir, gitDir string }{
		{"a b", "a", "a", "a/.git"},
		{"a b c", "a", "c", "c/.git"},
		{"a worktree", "a", "worktree", "main/.git/worktrees/worktree"},
	} {
		t.Run(c.opened+" in "+c.dir, func(t *testing.T) {
			p := rig.NewProject(t)
			asUser(t, p, p.Root, "git init -q --bare remote.git")
			checkout := openRepositories(t, p, c.opened, c.root)

			// A push to an address moves no remote branch, so nothing in the repository tells of it.
			script := "git -C ../" + c.dir + " push -q " + filepath.Join(p.Root, "remote.git") + " HEAD"
			mustRun(t, checkout, command.Command{Script: script, Git: command.GitWrites, Granted: []permission.Grant{permission.AnyPush}})
			var pushedFrom []string
			for _, d := range checkout.Changes.Deltas() {
				if d.Git != nil && d.Git.Pushed {
					pushedFrom = append(pushedFrom, checkout.Files.Abs(string(d.Path)))
				}
			}
			rig.Equal(t, pushedFrom, []string{p.Path(c.gitDir)})
		})
	}
}
