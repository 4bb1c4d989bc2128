package command

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A blockedWrite is one that the command tried in vain.
type blockedWrite struct {
	name string
	need *permission.Need // with which a second run could make it, if there is such a thing
}

// Rule says whether the command may make a write. It holds the mounts' rule, and also covers
// what they cannot: paths that do not exist yet, which program writes, and what needs a yes.
func (c *Confinement) Rule(ctx context.Context, a sandbox.Attempt) sandbox.Ruling {
	if !c.spec.Confined {
		return sandbox.Proceed
	}
	if a.Op == sandbox.Touch {
		return c.ruleOnTimes(a.Path)
	}
	if a.Op >= sandbox.Link && c.smugglesSocket(a) {
		return c.block(a.To, nil)
	}
	// A hard link is a second name, under which a file could be written without being recognised.
	if a.Op == sandbox.Rename || a.Op == sandbox.Link && c.spec.Access(a.Path) == sandbox.CanWrite {
		if ruling := c.ruleOnPath(ctx, a, a.Path); ruling != sandbox.Proceed {
			return ruling
		}
	}
	if ruling := c.ruleOnPath(ctx, a, a.To); ruling != sandbox.Proceed || a.Op != sandbox.Rename {
		return ruling
	}
	return c.ruleOnContents(ctx, a)
}

// smugglesSocket reports whether an attempt would bring a socket into the workspace, where any is open.
func (c *Confinement) smugglesSocket(a sandbox.Attempt) bool {
	if paths.InAny(c.site.folders, a.Path) || !paths.InAny(c.site.folders, a.To) {
		return false
	}
	found := false
	_ = filepath.WalkDir(a.Path, func(_ string, entry fs.DirEntry, err error) error {
		found = found || err == nil && entry.Type()&fs.ModeSocket != 0
		return nil
	})
	return found
}

// ruleOnTimes spares a shared cache's file the copying that a new time would cause. Go sets
// one on each entry that it uses.
func (c *Confinement) ruleOnTimes(resolved string) sandbox.Ruling {
	for _, cache := range c.spec.Caches {
		if cache.Shared && paths.Within(cache.Path, resolved) && paths.Exists(resolved) &&
			!paths.Exists(filepath.Join(cache.Private, paths.Below(cache.Path, resolved))) && c.InCache(resolved) {
			return sandbox.Done
		}
	}
	return sandbox.Proceed
}

// InCache reports whether the command's writes to a path go to a private cache.
func (c *Confinement) InCache(resolved string) bool {
	return c.spec.Confined && c.spec.Access(resolved) == sandbox.InCache
}

func (c *Confinement) ruleOnPath(ctx context.Context, a sandbox.Attempt, resolved string) sandbox.Ruling {
	if gitDir := c.GitDirOf(resolved); gitDir != "" {
		return c.ruleOnGit(ctx, a, gitDir, resolved)
	}
	folder := paths.Innermost(c.site.folders, resolved)
	switch access := c.spec.Access(resolved); {
	case folder != "" && (c.runner.files.Protects(c.site.folders, resolved) || resolved == filepath.Join(folder, ".agentd.toml")), c.runner.files.IsPrivate(resolved):
		return c.block(resolved, nil)
	case access == sandbox.InCache && !slices.Contains(c.runner.machine().programs, filepath.Dir(resolved)):
		return sandbox.Proceed // but to install a program there would only seem to work
	case access != sandbox.CanWrite && (folder != "" || paths.InAny(c.runner.machine().credentials, resolved)):
		return c.block(resolved, nil)
	case access != sandbox.CanWrite:
		return c.block(resolved, c.writeNeed(a, resolved))
	case folder == "" && paths.InAny(c.trees, resolved) && !c.mayWriteOutside(resolved):
		return c.ruleOnWorkTree(ctx, a, resolved)
	case folder == "" && !c.ruleOnRemote(ctx, a, resolved):
		return sandbox.Refuse
	}
	return c.ruleOnStartup(ctx, a, folder, resolved)
}

// mayWriteOutside reports whether the settings or the user have opened a place.
func (c *Confinement) mayWriteOutside(resolved string) bool {
	granted := c.runner.files.RealPaths(permission.Values(c.command.Granted, permission.Write))
	return paths.InAny(slices.Concat(granted, c.runner.machine().writable), resolved)
}

// ruleOnStartup guards the files that run outside the sandbox later.
func (c *Confinement) ruleOnStartup(ctx context.Context, a sandbox.Attempt, folder, resolved string) sandbox.Ruling {
	runner := c.runner.runBy(folder, c.hooks, resolved)
	if runner == "" && folder != "" && a.Op == sandbox.Create && files.HoldsStartupFiles(resolved) {
		runner = "an editor"
	}
	if runner == "" && folder != "" && files.InSecretFolder(resolved) && !c.lent(resolved) && paths.Within(folder, c.runner.machine().home) {
		return c.block(resolved, nil)
	}
	switch {
	case runner == "", a.Op == sandbox.MakeFolder, c.inNewRepository(folder, resolved):
		return sandbox.Proceed
	case runner == "git" && c.skipsInstaller(a):
		return sandbox.Done
	case c.permits.obtain(ctx, startupNeed(c.runner.files.NameOf(resolved), runner)):
		return sandbox.Proceed
	}
	return sandbox.Refuse
}

func (c *Confinement) lent(resolved string) bool {
	return paths.InAny(c.runner.files.RealPaths(c.login.Paths), resolved)
}

// ruleOnContents rules on what a folder takes along to its new name.
func (c *Confinement) ruleOnContents(ctx context.Context, a sandbox.Attempt) sandbox.Ruling {
	folder := paths.Innermost(c.site.folders, a.To)
	if folder == "" || c.GitDirOf(a.To) != "" || files.Rebuilt(folder, a.To) != "" {
		return sandbox.Proceed
	}
	ruling := sandbox.Proceed
	_ = filepath.WalkDir(a.Path, func(path string, entry fs.DirEntry, err error) error {
		to := a.To + path[len(a.Path):]
		switch {
		case err != nil:
		case entry.Name() == ".git" && path != a.Path && entry.IsDir():
			if c.made[path] || files.Rebuilt(folder, path) != "" {
				c.noteMade(to)
			}
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			ruling = c.ruleOnStartup(ctx, sandbox.Attempt{Op: sandbox.Create, Caller: a.Caller}, folder, to)
		case !entry.IsDir() && path != a.Path:
			ruling = c.ruleOnStartup(ctx, a, folder, to)
		}
		if ruling != sandbox.Proceed {
			return fs.SkipAll
		}
		return nil
	})
	return ruling
}

// placeFor returns what would have to be writable for a write to work. A folder ends in a slash.
func (c *Confinement) placeFor(a sandbox.Attempt, resolved string) string {
	parent := filepath.Dir(resolved)
	repository, _, inOne := strings.Cut(resolved, "/objects/")
	switch {
	case inOne && paths.Exists(filepath.Join(repository, "HEAD")):
		return repository + "/" // a push goes on to write its refs
	case !paths.Exists(parent):
		return c.placeFor(sandbox.Attempt{Op: sandbox.MakeFolder}, parent)
	case a.Op == sandbox.MakeFolder:
		return resolved + "/"
	case a.Op <= sandbox.Chmod && parent == c.runner.machine().home && paths.Exists(resolved):
		return resolved // one file is far less to give than the home folder
	}
	return strings.TrimSuffix(parent, "/") + "/"
}

func (c *Confinement) writeNeed(a sandbox.Attempt, resolved string) *permission.Need {
	place := c.placeFor(a, resolved)
	return &permission.Need{
		Reason: "it wants to write to " + place + ", which is outside the workspace and beyond undo",
		Grant:  permission.Grant{Kind: permission.Write, Value: place},
		Once:   paths.Within(place, c.runner.machine().home+"/"), // that would open all of it for good
	}
}

// block notes a write that the sandbox stops, unless tools shrug such a failure off.
func (c *Confinement) block(resolved string, need *permission.Need) sandbox.Ruling {
	const most = 5
	name := c.runner.files.NameOf(resolved)
	known := slices.ContainsFunc(c.blocked, func(b blockedWrite) bool { return b.name == name })
	shrugged := text.Mentions(name, "__pycache__", "/go/telemetry", "/.rustup/", "/.pyenv/shims", "/.config/configstore") ||
		strings.HasSuffix(name, "/.config/go") && !paths.Exists(resolved) || strings.HasSuffix(name, "/.config") && !paths.Exists(resolved)
	shrugged = shrugged || c.command.In != nil && c.GitDirOf(resolved) != "" // as when git refreshes its index for a copy
	if len(c.blocked) < most && !known && !shrugged {
		c.blocked = append(c.blocked, blockedWrite{name, need})
	}
	return sandbox.Refuse
}

// Prepare is called for a write that may be made, once undo has what it needs. It may make
// the write itself.
func (c *Confinement) Prepare(a sandbox.Attempt) sandbox.Ruling {
	folder := paths.Innermost(c.site.folders, a.To)
	switch {
	case !c.spec.Confined:
	case a.Op == sandbox.Rename && c.approvedConfig != nil && slices.Contains(c.spec.ReadOnly, a.To):
		return c.writeConfig(a)
	case a.Op == sandbox.Link, a.Op == sandbox.Rename && c.linked[a.Path]:
		c.linked[a.Path] = true
		c.linked[a.To] = true
	case a.Op == sandbox.Modify && folder != "" && !c.linked[a.Path] && !c.InCache(a.Path) && c.runner.files.SharedFolderOf(a.Path) == "":
		// pnpm and uv fill a project with hard links to a cache that all projects share.
		if disk.Unshare(folder, a.Path) != nil {
			return c.block(a.Path, nil)
		}
	}
	return sandbox.Proceed
}
