package files

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

const (
	mostNearby = 4

	// nearbyTime bounds each of the walks for them. In a huge tree, a missing hint costs less than a wait.
	nearbyTime = 150 * time.Millisecond
)

// A missingError is a [fault.NotFound] that names the nearest real paths. They are looked for only
// when it is read: most who meet it just want to know whether a file is there.
type missingError struct {
	cause   error
	message func() string
}

func (e missingError) Error() string { return e.message() }
func (e missingError) Unwrap() error { return e.cause }

// withNearby adds the nearest real paths to an error that says that nothing is at a target.
func (t *Tree) withNearby(target disk.Target, err error) error {
	if fault.KindOf(err) != fault.NotFound {
		return err
	}
	message := func() string {
		if hint := t.hintAt(target.Path); hint != "" {
			return target.Name + " does not exist. " + hint
		}
		return err.Error()
	}
	return missingError{cause: err, message: sync.OnceValue(message)}
}

// hintAt returns a sentence with the paths that a missing one may have meant, or "".
func (t *Tree) hintAt(missing string) string {
	names := t.nearby(missing)
	if len(names) == 0 {
		return ""
	}
	return "Did you mean " + strings.Join(names, " or ") + "?"
}

// hintForGlob returns a sentence with the paths that a glob which picks nothing may have meant, or "".
func (t *Tree) hintForGlob(path, glob string) string {
	literal := glob
	for search.HasWildcard(literal) {
		literal = filepath.Dir(literal)
	}
	if !filepath.IsAbs(literal) {
		literal = filepath.Join(path, literal)
	}
	target, err := t.Locate(literal, Looking)
	if err != nil || paths.Exists(target.Path) {
		return ""
	}
	return t.hintAt(target.Path)
}

// nearby returns the names of the files and folders that are most like a missing one, the
// nearest first. They are among those that a search would see.
func (t *Tree) nearby(missing string) []string {
	wanted := folded(t.NameOf(missing))
	distances := map[string]int{}
	for _, root := range t.placesToLook(missing) {
		t.walkNames(root, func(resolved string, isDir bool) {
			if !isAlike(path.Base(wanted), folded(filepath.Base(resolved))) || !t.mayName(resolved) {
				return
			}
			name := t.NameOf(resolved)
			distance := text.Distance(wanted, folded(name))
			if isDir {
				name += "/"
			}
			distances[name] = distance
		})
	}
	names := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), strings.Compare(a, b))
	})
	return names[:min(len(names), mostNearby)]
}

// placesToLook returns the last real folder on the way to a missing path, which a walk from the top
// may have no time to reach, and then the workspace's.
func (t *Tree) placesToLook(missing string) []string {
	last := filepath.Dir(missing)
	for !disk.StampAt(last).Mode.IsDir() && last != filepath.Dir(last) {
		last = filepath.Dir(last)
	}
	tops := paths.Outermost(t.Folders())
	if _, err := t.Locate(last, Looking); err != nil || slices.Contains(tops, last) {
		return tops
	}
	return append([]string{last}, tops...)
}

// walkNames calls visit with the real path of each file, link and folder below root, for as long as there is time.
func (t *Tree) walkNames(root string, visit func(resolved string, isDir bool)) {
	ctx, cancel := context.WithTimeout(context.Background(), nearbyTime)
	defer cancel()
	search.Walk(ctx, root, t.mayEnter(), func(dir search.Dir) bool {
		visit(filepath.FromSlash(dir.Path), true)
		for _, name := range slices.Concat(dir.Files, dir.Links) {
			if ctx.Err() != nil {
				return false
			}
			visit(filepath.FromSlash(dir.Join(name)), false)
		}
		return true
	})
}

func (t *Tree) mayName(resolved string) bool {
	return resolved != t.root && !t.IsClosed(t.Folders(), resolved) && !t.isSecret(resolved)
}

// folded returns a name without the differences that a model overlooks, the slashes of Windows among them.
func folded(name string) string {
	return strings.ToLower(text.Typed(text.PlainName(strings.ReplaceAll(name, `\`, "/"))))
}

// isAlike reports whether two names are the same but for the extension, or for a slip of one or two keys.
func isAlike(a, b string) bool {
	if stemOf(a) == stemOf(b) {
		return true
	}
	// A wrong letter counts twice, as one removed and one added. In a short name, it makes another word.
	const shortest = 4
	most := 2
	if min(len(stemOf(a)), len(stemOf(b))) < shortest {
		most = 1
	}
	return max(len(a)-len(b), len(b)-len(a)) <= most && text.Distance(a, b) <= most
}

// stemOf returns a name without its extension. That of .gitignore is no extension.
func stemOf(name string) string {
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name)
}
