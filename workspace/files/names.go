package files

import (
	"path/filepath"

	"agentd/workspace/paths"
)

// Root returns the real folder at which relative paths start.
func (b *Boundary) Root() string { return b.root }

// Folders returns the real folders that may be changed, which the caller must not modify.
func (b *Boundary) Folders() []string { return b.folders() }

// Name returns the name by which the model and the log know the file that a path leads to:
// relative to the root, and absolute outside it.
func (b *Boundary) Name(path string) string {
	respelled, _ := b.respell(path)
	resolved, err := b.resolve(respelled, true)
	if err != nil {
		return path
	}
	return b.NameOf(resolved)
}

// NameOf is like Name for a real path, and follows no link.
func (b *Boundary) NameOf(resolved string) string {
	if name := paths.Name(b.root, b.relocation.InCopy(resolved)); !filepath.IsAbs(name) {
		return name
	}
	return filepath.ToSlash(b.Shown(resolved))
}

// Path returns the absolute path of a file, without links as far as that can be known.
func (b *Boundary) Path(path string) string { return b.Abs(b.Name(path)) }

// Abs returns the path that a stored name stands for in this checkout, and follows no link.
func (b *Boundary) Abs(name string) string { return b.relocation.InCopy(paths.Abs(b.root, name)) }

// RealPaths resolves paths that may start with ~ or be relative, and leaves out those that lead nowhere.
func (b *Boundary) RealPaths(given []string) []string {
	var all []string
	for _, path := range given {
		path = b.env.Expand(path)
		if path == "" {
			continue
		}
		if resolved, err := b.resolve(path, true); err == nil {
			all = append(all, resolved)
		}
	}
	return all
}
