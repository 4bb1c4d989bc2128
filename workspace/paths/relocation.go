package paths

import (
	"path/filepath"
	"strings"
)

// A Relocation says that a checkout is in a copy of a folder, which stands in for the original.
// The zero Relocation is that of a checkout in its own folder, and moves no path.
type Relocation struct {
	Original string `json:"original"` // real
	Copy     string `json:"copy"`

	// Mounted is set if commands are shown the copy in the original's place. Every absolute path
	// then holds in the copy, such as those of a virtual environment and of a build's cache.
	Mounted bool `json:"mounted,omitempty"`

	// Shared are folders of the copy that hold only what has changed in them. For commands, the
	// original's folder shows through. It needs Mounted.
	Shared []string `json:"shared,omitempty"`

	// Lent maps links in one folder beside the copy to folders that the copy only reads, such as git's
	// objects. With the copy in the original's place, commands could not reach those by their own paths.
	Lent map[string]string `json:"lent,omitempty"`

	// Related are more folders of the user's work, which commands may read and must not write.
	Related []string `json:"-"`
}

// InCopy returns the place in the copy of a path in the original, and any other path as it is.
func (r Relocation) InCopy(path string) string { return move(path, r.Original, r.Copy) }

// InOriginal is the reverse of [Relocation.InCopy].
func (r Relocation) InOriginal(path string) string { return move(path, r.Copy, r.Original) }

// Shown returns a path as commands and the model know it.
func (r Relocation) Shown(path string) string {
	if r.Mounted {
		return r.InOriginal(path)
	}
	return r.InCopy(path)
}

// move does not clean the path, since ".." after a link is for [Resolve].
func move(path, from, to string) string {
	const separator = string(filepath.Separator)
	if !Within(from, path) {
		return path
	}
	rest := strings.TrimLeft(path[len(from):], separator)
	if rest == "" {
		return to
	}
	return strings.TrimSuffix(to, separator) + separator + rest
}
