package command

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/permission"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// GitDirOf returns the .git that a path is in, among those of the workspace, or "". One in a
// folder such as node_modules does not count.
func (c *Confinement) GitDirOf(resolved string) string {
	if own := paths.Innermost(c.outerGitDirs, resolved); own != "" {
		return own
	}
	folder := paths.Innermost(c.site.folders, resolved)
	if folder == "" || !strings.Contains(resolved[len(folder):], ".git") || c.InCache(resolved) {
		return ""
	}
	dir := folder
	for name := range strings.SplitSeq(paths.Below(folder, resolved), "/") {
		if dir = filepath.Join(dir, name); name == ".git" {
			return dir
		}
		if files.IsRebuiltFolder(dir) {
			break
		}
	}
	return ""
}

// Made reports whether the command has made a git folder itself, as a test or a clone does.
// It must first be asked before the command writes there.
func (c *Confinement) Made(gitDir string) bool {
	if _, met := c.made[gitDir]; !met {
		c.made[gitDir] = false
		if !paths.Exists(gitDir) {
			c.noteMade(gitDir)
		}
	}
	return c.made[gitDir]
}

func (c *Confinement) noteMade(gitDir string) {
	c.made[gitDir] = true
	c.runner.bounds.Session.repositories.Store(gitDir, true)
}

func (c *Confinement) madeBySession(gitDir string) bool {
	_, made := c.runner.bounds.Session.repositories.Load(gitDir)
	return made
}

// inNewRepository reports whether a path is in a repository below the workspace's folder that
// the command has made. No editor has that open, and a clone should not ask about its files.
func (c *Confinement) inNewRepository(folder, resolved string) bool {
	for dir := filepath.Dir(resolved); folder != "" && dir != folder && paths.Within(folder, dir); dir = filepath.Dir(dir) {
		if c.made[filepath.Join(dir, ".git")] {
			return true
		}
	}
	return false
}

// isGit reports whether a process runs the real git, which no command can have written.
func (c *Confinement) isGit(process sandbox.Caller) bool {
	program := process.Program()
	name := filepath.Base(program)
	if name != "git" && !strings.HasPrefix(name, "git-") {
		return false
	}
	installed := c.runner.Git().Program
	return c.spec.Access(program) == sandbox.CanRead || c.inCopy(program) == installed
}

func (c *Confinement) startedByGit(caller sandbox.Caller) bool {
	for process := range caller.Lineage() {
		if c.isGit(process) {
			return true
		}
	}
	return false
}

// ruleOnGit rules on a write in a git folder.
func (c *Confinement) ruleOnGit(ctx context.Context, a sandbox.Attempt, gitDir, resolved string) sandbox.Ruling {
	if c.Made(gitDir) {
		return sandbox.Proceed // see [Confinement.Finish]
	}
	steps := strings.Split(paths.Below(gitDir, resolved), "/")
	name := steps[len(steps)-1]
	namesRef := slices.Contains(steps, "refs")
	nested := !slices.Contains(c.gitDirs, gitDir)
	switch {
	case nested && a.Op == sandbox.Remove && c.madeBySession(gitDir):
		return sandbox.Proceed
	case resolved == gitDir && a.Op == sandbox.Remove && c.isGit(a.Caller) && paths.Exists(filepath.Join(gitDir, "HEAD")):
		return sandbox.Proceed // git tries the parents of a folder that it has removed, and this one is not empty
	case !c.gitMayWrite(), resolved == gitDir && (!nested || !c.isGit(a.Caller)):
		return c.block(resolved, nil)
	case c.command.Git == GitConfigures && c.isGit(a.Caller):
		return sandbox.Proceed
	case a.Op == sandbox.Remove && c.isGit(a.Caller) && !slices.Contains(c.spec.ReadOnly, resolved):
		return sandbox.Proceed
	case slices.Contains(steps, "hooks") && !namesRef:
		return c.ruleOnHook(a, gitDir, resolved)
	case (name == "config" || name == "config.worktree") && !namesRef:
		return c.ruleOnConfig(ctx, a, resolved)
	case name == "commondir" && !namesRef && (len(steps) == 1 || paths.Exists(resolved)):
		return c.block(resolved, nil) // it would lead git to other hooks
	case c.isGit(a.Caller):
		return sandbox.Proceed
	case c.startedByGit(a.Caller) && !holdsHistory(steps):
		return sandbox.Proceed // a hook, or an editor for a message
	}
	return c.block(resolved, nil)
}

func holdsHistory(steps []string) bool {
	return slices.ContainsFunc(steps, func(step string) bool {
		return slices.Contains([]string{"objects", "refs", "reftable", "packed-refs", "logs", "HEAD", "index", "lfs"}, strings.TrimSuffix(step, ".lock"))
	})
}

func (c *Confinement) ruleOnHook(a sandbox.Attempt, gitDir, resolved string) sandbox.Ruling {
	hooks := c.editOf(filepath.Join(gitDir, "hooks"))
	harmless := a.Op == sandbox.MakeFolder || strings.HasSuffix(resolved, ".sample")
	switch {
	case c.permits.has(hooks), harmless && c.isGit(a.Caller):
		return sandbox.Proceed
	case c.skipsInstaller(a):
		return sandbox.Done
	case a.Op == sandbox.Remove && a.Caller.Args()[0] == "rm":
		return c.block(resolved, nil) // most likely of all of .git, which no yes allows
	}
	return c.block(resolved, new(startupNeed(hooks.Value, "git")))
}

// skipsInstaller reports whether a write is a package's way to set hooks up as it is
// installed. To ask would stop every install, and to refuse would fail it.
func (c *Confinement) skipsInstaller(a sandbox.Attempt) bool {
	if !slices.Contains([]string{"prepare", "install", "postinstall"}, a.Caller.Getenv("npm_lifecycle_event")) {
		return false
	}
	c.skipped = true
	return true
}

// ruleOnWorkTree lets git change a file of its repository beyond the workspace, as a switch of
// branch must, if the file holds nothing that was not committed.
func (c *Confinement) ruleOnWorkTree(ctx context.Context, a sandbox.Attempt, resolved string) sandbox.Ruling {
	tree := paths.Innermost(c.trees, resolved)
	if files.Rebuilt(tree, resolved) != "" {
		return sandbox.Proceed // the members of a Cargo or npm workspace share one
	}
	if !c.isGit(a.Caller) {
		return c.block(resolved, c.writeNeed(a, resolved))
	}
	if c.committed[tree] == nil {
		c.committed[tree] = c.runner.Git().Committed(tree)
	}
	info, err := os.Lstat(resolved)
	harmless := c.checkedOut[resolved] || err != nil || info.IsDir() && a.Op != sandbox.Rename || c.committed[tree].Has(resolved)
	if !harmless && !c.permits.obtain(ctx, permission.Need{
		Reason: "git wants to discard uncommitted work outside the workspace, such as " + resolved,
		Grant:  permission.Grant{Kind: permission.Write, Value: tree + "/"},
		Once:   true,
	}) {
		return sandbox.Refuse
	}
	c.checkedOut[resolved] = true
	return c.ruleOnStartup(ctx, a, tree, resolved)
}

// ruleOnRemote reports whether a write outside the workspace may be made, should it be a
// push to a repository there. One that the session has made is a test's own.
func (c *Confinement) ruleOnRemote(ctx context.Context, a sandbox.Attempt, resolved string) bool {
	if a.Op == sandbox.MakeFolder && filepath.Base(resolved) == "objects" {
		c.runner.bounds.Session.repositories.Store(filepath.Dir(resolved), true)
	}
	if !strings.Contains(resolved, "/objects/") && !strings.Contains(resolved, "/refs/") && !strings.Contains(resolved, "/reftable/") {
		return true
	}
	if !c.isGit(a.Caller) || c.madeBySession(c.inCopy(a.Caller.Dir())) || !runsGit(a.Caller, "receive-pack") {
		return true
	}
	return c.permitPush(ctx, a.Caller, a.Caller.Dir())
}
