package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/files"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/internal/fault"
	"agentd/workspace/internal/search"
)

// A selection is the files that a glob picks from the workspace.
type selection struct {
	view    *View
	glob    string   // absolute and slash-separated, or only a base name; "" for all
	roots   []string // real folders
	unsaved map[string]*buffer
}

// selectFiles interprets a glob. Without a slash it matches names at any depth;
// if it names a folder it picks all that is in there, even if git ignores it.
func (v *View) selectFiles(glob string) (*selection, error) {
	glob = filepath.ToSlash(glob)
	s := &selection{view: v, glob: glob, unsaved: v.ws.unsaved()}
	base, rest := doublestar.SplitPattern(glob)
	if entry, err := v.Stat(glob); glob != "" && err == nil && entry.Kind == "folder" {
		base, rest = glob, "**"
	} else if !doublestar.ValidatePattern(glob) {
		return nil, fault.New(fault.InvalidArgs, "%q is not a valid glob. Use one such as *.go or src/**/*.ts", glob)
	} else if !strings.Contains(glob, "/") || strings.HasPrefix(glob, "**/") {
		s.roots = files.Outermost(v.ws.Folders())
		return s, nil
	}
	t, err := v.locate(base, looking)
	if err != nil {
		return nil, err
	}
	s.roots, s.glob = []string{t.resolved}, rest
	if !strings.HasPrefix(rest, "**") {
		s.glob = "/" + rest
	}
	return s, nil
}

// picks reports whether the glob matches a file below root.
func (s *selection) picks(root, resolved string) bool {
	glob, anchored := strings.CutPrefix(s.glob, "/")
	switch {
	case glob == "" || glob == "**":
		return true
	case anchored || strings.Contains(glob, "/"):
		return doublestar.MatchUnvalidated(glob, files.Below(root, resolved))
	}
	return doublestar.MatchUnvalidated(glob, path.Base(filepath.ToSlash(resolved)))
}

// walk calls visit with each folder that has files which are picked and which
// the rules let the agent read.
func (s *selection) walk(ctx context.Context, visit func(dir string, names []string) bool) {
	v, folders := s.view, s.view.ws.Folders()
	open := func(resolved string) bool { return !v.private(resolved) && !v.protected(folders, resolved) }
	for _, root := range s.roots {
		search.Walk(ctx, root, func(dir string) bool { return open(filepath.FromSlash(dir)) }, func(dir search.Dir) bool {
			at := filepath.FromSlash(dir.Path)
			for resolved := range s.unsaved {
				if name := filepath.Base(resolved); filepath.Dir(resolved) == at && !dir.Ignore.Ignores(dir.Join(name), false) {
					if i, found := slices.BinarySearch(dir.Files, name); !found {
						dir.Files = slices.Insert(dir.Files, i, name)
					}
				}
			}
			names := slices.DeleteFunc(dir.Files, func(name string) bool {
				resolved := filepath.FromSlash(dir.Join(name))
				return !s.picks(root, resolved) || !open(resolved) || v.isSecret(resolved)
			})
			return len(names) == 0 || visit(at, names)
		})
	}
}
