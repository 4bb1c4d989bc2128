package files

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/internal/fault"
	"agentd/workspace/buffers"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A selection is the files that a glob picks from a tree.
type selection struct {
	tree    *Tree
	roots   []string // real folders
	glob    string   // from a root if it has a slash, else for a base name; "" for all
	unsaved map[string]*buffers.Buffer
}

// selectFiles interprets a glob. Without a slash it matches names at any depth;
// if it names a folder it picks all that is in there, even if git ignores it.
func (t *Tree) selectFiles(glob string) (*selection, error) {
	glob = filepath.ToSlash(glob)
	if entry, err := t.Stat(glob); glob != "" && err == nil && entry.Kind == "folder" {
		return t.selectBelow(glob, "**")
	}
	if !doublestar.ValidatePattern(glob) {
		return nil, fault.New(fault.InvalidArgs, "%q is not a valid glob. Use one such as *.go or src/**/*.ts", glob)
	}
	if !strings.Contains(glob, "/") || strings.HasPrefix(glob, "**/") {
		return &selection{tree: t, roots: paths.Outermost(t.Folders()), glob: glob, unsaved: t.unsaved()}, nil
	}
	return t.selectBelow(doublestar.SplitPattern(glob))
}

func (t *Tree) selectBelow(dir, glob string) (*selection, error) {
	target, err := t.Locate(dir, Looking)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(glob, "**") {
		glob = "/" + glob
	}
	return &selection{tree: t, roots: []string{target.Path}, glob: glob, unsaved: t.unsaved()}, nil
}

// picks reports whether the glob matches a file below root.
func (s *selection) picks(root, resolved string) bool {
	glob, anchored := strings.CutPrefix(s.glob, "/")
	switch {
	case glob == "" || glob == "**":
		return true
	case anchored || strings.Contains(glob, "/"):
		return doublestar.MatchUnvalidated(glob, paths.Below(root, resolved))
	}
	return doublestar.MatchUnvalidated(glob, path.Base(filepath.ToSlash(resolved)))
}

// walk calls visit with each folder that has files which are picked and which
// the agent may read, until it returns false.
func (s *selection) walk(ctx context.Context, visit func(dir string, names []string) bool) {
	folders := s.tree.Folders()
	mayEnter := func(dir string) bool { return !s.tree.IsClosed(folders, filepath.FromSlash(dir)) }
	for _, root := range s.roots {
		search.Walk(ctx, root, mayEnter, func(dir search.Dir) bool {
			names := slices.DeleteFunc(s.withNewFiles(dir), func(name string) bool {
				resolved := filepath.FromSlash(dir.Join(name))
				return !s.picks(root, resolved) || s.tree.IsClosed(folders, resolved) || s.tree.isSecret(resolved)
			})
			if len(names) == 0 {
				return true
			}
			return visit(filepath.FromSlash(dir.Path), names)
		})
	}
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
