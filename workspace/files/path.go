// Package files knows about single files: where a path really leads, which files hold
// secrets, which an editor or a shell runs by itself, and which a build makes again.
package files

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

// ResolveBy is like [Resolve] for another view of the files. readlink fails for all but links.
func ResolveBy(readlink func(path string) (string, error), dir, path string, follow bool) (string, error) {
	at, rest := start(dir, path)
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		next := filepath.Join(at, name)
		if name != ".." && (follow || len(rest) > 0) {
			if target, err := readlink(next); err == nil {
				if links++; links > maxLinks {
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
			dir, path = volume+string(filepath.Separator), path[len(volume):]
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

// Outermost returns the paths that are not below another of them, in order.
func Outermost(paths []string) []string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return Innermost(paths, filepath.Dir(path)) != "" && path != filepath.Dir(path)
	})
}

// Exists reports whether anything is at path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
