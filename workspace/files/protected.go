package files

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/internal/text"
	"agentd/workspace/paths"
)

// Protects reports whether one of the user's globs covers an absolute path in some folders. They
// match as in .gitignore: a glob without a slash applies at any depth, and one that matches a
// folder covers what is in it.
func (b *Boundary) Protects(folders []string, abs string) bool {
	abs = b.relocation.InCopy(abs)
	for _, glob := range b.protected {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		if matchesUpward(glob, filepath.ToSlash(b.relocation.InOriginal(abs))) {
			return true
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		for _, folder := range folders {
			if paths.Within(folder, abs) && matchesUpward(strings.TrimPrefix(glob, "/"), paths.Below(folder, abs)) {
				return true
			}
		}
	}
	return false
}

// matchesUpward takes names that look the same for the same, since the user cannot see which they typed.
func matchesUpward(glob, name string) bool {
	glob = text.PlainName(glob)
	name = text.PlainName(name)
	for ; name != "." && name != "/" && name != path.Dir(name); name = path.Dir(name) {
		if doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return false
}

// ProtectedPaths finds what the user's globs protect in some folders. That takes a walk, so only
// those who have such globs pay for it.
func (b *Boundary) ProtectedPaths(folders []string) []string {
	if len(b.protected) == 0 {
		return nil
	}
	var found []string
	for _, folder := range folders {
		b.walkLayers(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			protected := path != folder && entry.Type()&fs.ModeSymlink == 0 && b.Protects(folders, path)
			if protected {
				found = append(found, b.relocation.InCopy(path))
			}
			if entry.IsDir() && (protected || entry.Name() == ".git") {
				return fs.SkipDir
			}
			return nil
		})
	}
	return found
}
