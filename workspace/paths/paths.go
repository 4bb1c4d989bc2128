// Package paths owns what a path means: where it really leads, which folder holds it, and the
// name under which a checkout stores it.
//
// A real path is absolute and has no symlinks in it. A name is slash-separated, and relative to
// a checkout's root unless the file is outside that.
package paths

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const maxLinks = 40 // as in Linux

// Resolve returns the real path that path leads to from the real folder dir,
// following symlinks as the system would. Its end need not exist. Unless follow
// is set, a link in last place stands for itself.
func Resolve(dir, path string, follow bool) (string, error) {
	return ResolveBy(os.Readlink, dir, path, follow)
}

// Real returns the real path of any path, as far as it can be known.
func Real(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := Resolve("", abs, true); err == nil {
		return resolved
	}
	return abs
}

// ResolveBy is like [Resolve] for another view of the files. readlink fails for all but links.
func ResolveBy(readlink func(path string) (string, error), dir, path string, follow bool) (string, error) {
	at, rest := start(dir, path)
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		next := filepath.Join(at, name)
		if name != ".." && (follow || len(rest) > 0) {
			if target, err := readlink(next); err == nil {
				links++
				if links > maxLinks {
					return "", syscall.ELOOP
				}
				var more []string
				next, more = start(at, target)
				rest = append(more, rest...)
			}
		}
		at = next
	}
	return at, nil
}

// start returns the folder at which the walk along path begins, and its steps.
func start(dir, path string) (string, []string) {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		if Within(dir, path) {
			path = path[len(dir):]
		} else {
			dir = volume + string(filepath.Separator)
			path = path[len(volume):]
		}
	}
	var steps []string
	for step := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if step != "" && step != "." {
			steps = append(steps, step)
		}
	}
	return dir, steps
}

// Within reports whether path is dir or below it, going by the names alone.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// Below returns the slash-separated name of path, which is within dir.
func Below(dir, path string) string {
	if rel := strings.TrimPrefix(filepath.ToSlash(path[len(dir):]), "/"); rel != "" {
		return rel
	}
	return "."
}

// Name returns the name of a real path in the checkout at root. The root's own name is ".".
func Name(root, resolved string) string {
	if Within(root, resolved) {
		return Below(root, resolved)
	}
	return filepath.ToSlash(resolved)
}

// Abs is the reverse of [Name]. It follows no link, since a name may be that of a link itself.
func Abs(root, name string) string {
	path := filepath.FromSlash(name)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// Displaced reports whether a link has taken the place of a folder on the way to
// what was a real path, which then leads to some other file.
func Displaced(resolved string) bool {
	now, _ := Resolve("", resolved, false)
	return now != resolved
}

// Innermost returns the longest of dirs that holds path, or "".
func Innermost(dirs []string, path string) string {
	best := ""
	for _, dir := range dirs {
		if Within(dir, path) && len(dir) > len(best) {
			best = dir
		}
	}
	return best
}

// InAny reports whether one of dirs holds path.
func InAny(dirs []string, path string) bool { return Innermost(dirs, path) != "" }

// Outermost returns the paths that are not below another of them, in order.
func Outermost(paths []string) []string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return InAny(paths, filepath.Dir(path)) && path != filepath.Dir(path)
	})
}

// Exists reports whether anything is at path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
