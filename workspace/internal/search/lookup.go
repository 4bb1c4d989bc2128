package search

import (
	"path"
	"path/filepath"
	"strings"
)

// A Lookup says of single paths what [Walk] would say. It reads each ignore file once.
type Lookup struct {
	root    string
	folders map[string]*Ignore
}

// NewLookup returns a lookup for paths below root.
func NewLookup(root string) *Lookup {
	return &Lookup{filepath.ToSlash(root), map[string]*Ignore{}}
}

// Ignored reports whether git ignores a path, or a folder on the way to it.
func (l *Lookup) Ignored(file string, isDir bool) bool {
	file = filepath.ToSlash(file)
	dir := l.root
	for name := range strings.SplitSeq(strings.TrimPrefix(file[len(l.root):], "/"), "/") {
		child := path.Join(dir, name)
		if l.rules(dir).Ignores(child, isDir || child != file) {
			return true
		}
		dir = child
	}
	return false
}

func (l *Lookup) rules(dir string) *Ignore {
	rules, known := l.folders[dir]
	if !known {
		if dir == l.root {
			rules = inherited(filepath.FromSlash(dir))
		} else {
			rules = l.rules(path.Dir(dir))
		}
		rules = rules.With(dir, readSmall(dir+"/.gitignore"))
		l.folders[dir] = rules
	}
	return rules
}
