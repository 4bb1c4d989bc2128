package files

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/fault"
	"agentd/workspace/buffers"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A selection is the files of a tree that a search covers.
type selection struct {
	tree    *Tree
	roots   []string // real folders
	file    string   // if set, the name of the only file, which is in the only root
	globs   []anchoredGlob
	unsaved map[string]*buffers.Buffer
}

// An anchoredGlob is a glob with the real folders at which it may start.
type anchoredGlob struct {
	search.Glob
	from []string
}

// selectFiles returns the files at or below a path that a glob picks. Either may be "". What is
// named outright is selected even if git ignores it.
func (t *Tree) selectFiles(path, glob string) (*selection, error) {
	s := &selection{tree: t, roots: paths.Outermost(t.Folders()), unsaved: t.unsaved()}
	if path == "" {
		return s, s.narrowToGlob(glob)
	}
	if err := s.narrowToPath(path); err != nil {
		return nil, err
	}
	// Some models start the glob at the path, and some at the workspace.
	glob = strings.TrimPrefix(filepath.ToSlash(glob), filepath.ToSlash(t.Shown(t.root))+"/")
	return s, s.addGlob(glob, append([]string{t.root, t.relocation.InOriginal(t.root)}, s.roots...))
}

func (s *selection) narrowToPath(path string) error {
	entry, err := s.tree.Stat(path)
	switch {
	case fault.KindOf(err) == fault.NotFound && search.HasWildcard(path):
		return s.narrowToGlob(path)
	case err != nil:
		return err
	case entry.Kind == "folder":
		s.roots = s.tree.layers(s.tree.Abs(entry.Name))
		return nil
	}
	target, err := s.tree.Locate(path, Reading)
	if err != nil {
		return err
	}
	s.roots = []string{filepath.Dir(target.Path)}
	s.file = filepath.Base(target.Path)
	return nil
}

// narrowToGlob takes as much of a glob as is the name of something for that name, whatever
// characters it has, so that app/[id]/*.tsx looks in app/[id].
func (s *selection) narrowToGlob(glob string) error {
	glob = filepath.ToSlash(glob)
	hasFolder := strings.Contains(glob, "/")
	if glob == "" || strings.HasPrefix(glob, "**/") || strings.HasPrefix(glob, "!") {
		return s.addGlob(glob, s.roots)
	}
	if entry, err := s.tree.Stat(glob); err == nil && (hasFolder || entry.Kind == "folder") {
		return s.narrowToPath(glob)
	}
	if !hasFolder {
		return s.addGlob(glob, s.roots)
	}
	for end := len(glob); ; {
		end = strings.LastIndexByte(glob[:end], '/')
		folder := glob[:end+1]
		entry, err := s.tree.Stat(folder)
		if err == nil && entry.Kind == "folder" {
			s.roots = s.tree.layers(s.tree.Abs(entry.Name))
			return s.addGlob("./"+glob[end+1:], s.roots)
		}
		if end < 0 || err != nil && fault.KindOf(err) != fault.NotFound {
			return err
		}
	}
}

func (s *selection) addGlob(glob string, from []string) error {
	if glob == "" {
		return nil
	}
	parsed, valid := search.ParseGlob(glob)
	if !valid {
		return fault.New(fault.InvalidArgs, "%q is not a valid glob. Use one such as *.go or src/**/*.ts", glob)
	}
	s.globs = append(s.globs, anchoredGlob{Glob: parsed, from: from})
	return nil
}

// picks reports whether every glob picks the file at a real path.
func (s *selection) picks(resolved string) bool {
	for _, glob := range s.globs {
		var names []string
		for _, folder := range glob.from {
			if paths.Within(folder, resolved) {
				names = append(names, paths.Below(folder, resolved))
			}
		}
		if !glob.Picks(names...) {
			return false
		}
	}
	return true
}

// walk calls visit with each folder that has files which are picked and which
// the agent may read, until it returns false.
func (s *selection) walk(ctx context.Context, visit func(dir string, names []string) bool) {
	if s.file != "" {
		visit(s.roots[0], []string{s.file})
		return
	}
	folders := s.tree.Folders()
	for _, root := range s.roots {
		search.Walk(ctx, root, s.tree.mayEnter(), func(dir search.Dir) bool {
			names := slices.DeleteFunc(s.withNewFiles(dir), func(name string) bool {
				resolved := filepath.FromSlash(dir.Join(name))
				return !s.picks(resolved) || s.tree.IsClosed(folders, resolved) || s.tree.isSecret(resolved) || !s.tree.isOnTop(resolved)
			})
			if len(names) == 0 {
				return true
			}
			return visit(filepath.FromSlash(dir.Path), names)
		})
	}
}

// mayEnter returns the function by which a [search.Walk] keeps out of closed folders.
func (b *Boundary) mayEnter() func(dir string) bool {
	folders := b.Folders()
	return func(dir string) bool { return !b.IsClosed(folders, filepath.FromSlash(dir)) }
}

// withNewFiles returns the names of a folder's files, with those that are only in a buffer so far.
func (s *selection) withNewFiles(dir search.Dir) []string {
	names := dir.Files
	for resolved := range s.unsaved {
		name := filepath.Base(resolved)
		if filepath.Dir(resolved) != filepath.FromSlash(dir.Path) || dir.Ignore.Ignores(dir.Join(name), false) {
			continue
		}
		if i, found := slices.BinarySearch(names, name); !found {
			names = slices.Insert(names, i, name)
		}
	}
	return names
}
