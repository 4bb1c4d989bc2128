package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/environ"
	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/paths"
)

// This file has what a confinement does for a checkout in a copy. All its own paths are the copy's.
// With mounts, the sandbox shows those at the original's. Without, the command's own words are rewritten.

// relocate comes once the environment is set.
func (c *Confinement) relocate() {
	r := c.runner.files.Relocation()
	if r.Copy == "" || r.Mounted {
		return
	}
	c.command.Script = text.ReplacePath(c.command.Script, r.Original, r.Copy)
	for i, entry := range c.spec.Env {
		c.spec.Env[i] = text.ReplacePath(entry, r.Original, r.Copy)
	}
	c.spec.Env = append(c.spec.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(r.Copy))
	// An environment elsewhere, such as conda's, may have the original as an editable install.
	if packages := pythonPackagesOf(c.runner.files.Root()); packages != "" {
		list := append([]string{packages}, filepath.SplitList(environ.Get(c.spec.Env, "PYTHONPATH"))...)
		c.spec.Env = append(c.spec.Env, "PYTHONPATH="+strings.Join(list, string(filepath.ListSeparator)))
	}
}

// pythonPackagesOf returns the folder that an editable install of a project leads to, or "" if it is no Python project.
func pythonPackagesOf(root string) string {
	if !paths.Exists(filepath.Join(root, "pyproject.toml")) && !paths.Exists(filepath.Join(root, "setup.py")) {
		return ""
	}
	if src := filepath.Join(root, "src"); paths.Exists(src) {
		return src
	}
	return root
}

// layOutCopy keeps a command from the original, and from the rest of the private folder that holds the copy.
func (c *Confinement) layOutCopy() {
	r := c.runner.files.Relocation()
	if r.Copy == "" {
		return
	}
	c.spec.ReadOnly = append(c.spec.ReadOnly, r.Related...)
	if r.Mounted {
		c.spec.Hidden = append(c.spec.Hidden, paths.Innermost(c.site.private, r.Copy))
		if !slices.Contains(c.spec.Writable, r.Copy) {
			c.spec.ReadOnly = append(c.spec.ReadOnly, r.Copy)
		}
		return
	}
	c.spec.ReadOnly = append(c.spec.ReadOnly, r.Original)
	holder := filepath.Dir(filepath.Dir(r.Copy))
	for dir := holder; paths.InAny(c.site.private, filepath.Dir(dir)); dir = filepath.Dir(dir) {
		beside, _ := os.ReadDir(filepath.Dir(dir))
		for _, entry := range beside {
			if entry.Name() != filepath.Base(dir) {
				c.hide(filepath.Join(filepath.Dir(dir), entry.Name()))
			}
		}
	}
}

// inCopy returns the real path of one that a process of the command has.
func (c *Confinement) inCopy(path string) string { return c.spec.Relocation.InCopy(path) }

// take is [sandbox.Caller.Take] for the file that an attempt starts from.
func (c *Confinement) take(a sandbox.Attempt, wanted func([]byte) bool) ([]byte, error) {
	return a.Caller.Take(c.spec.Relocation.InOriginal(a.Path), wanted)
}

// RuleOnShared lets a command remove, move and make again a shared folder, although it is a mount
// point. It reports false for any other write.
func (c *Confinement) RuleOnShared(a sandbox.Attempt) (ruling sandbox.Ruling, handled bool) {
	shared := c.spec.Relocation.Shared
	switch {
	case c.command.ReadOnly:
	case a.Op == sandbox.Rename && (slices.Contains(shared, a.Path) || slices.Contains(shared, a.To)):
		return sandbox.Across, true
	case a.Op != sandbox.Remove && a.Op != sandbox.MakeFolder, !slices.Contains(shared, a.Path):
	case c.runner.files.IsEmptyFolder(a.Path):
		return sandbox.Done, true
	}
	return sandbox.Proceed, false
}
