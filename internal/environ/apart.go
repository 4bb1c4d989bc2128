package environ

import (
	"path/filepath"
	"slices"
	"strings"
)

// codeVariables name the places from which a shell, an interpreter or the loader takes code.
var codeVariables = []string{
	"PATH", "BASH_ENV", "ENV", "ZDOTDIR", "LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES",
	"PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "VIRTUAL_ENV", "NODE_PATH", "PERL5LIB", "RUBYLIB", "GEM_HOME", "GEM_PATH", "BUNDLE_GEMFILE", "CLASSPATH",
}

// Apart returns an environment in which no program or library is looked for in some folders, or
// in a relative one. It is for what runs outside the sandbox: an activated .venv is on PATH, and
// the agent can write there.
func Apart(env []string, folders ...string) []string {
	var apart []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(codeVariables, strings.ToUpper(name)) {
			apart = append(apart, entry)
			continue
		}
		places := slices.DeleteFunc(filepath.SplitList(value), func(place string) bool {
			return !filepath.IsAbs(place) || LeadsInto(place, folders)
		})
		if len(places) > 0 {
			apart = append(apart, name+"="+strings.Join(places, string(filepath.ListSeparator)))
		}
	}
	return apart
}

// LeadsInto reports whether an absolute path is in one of some folders, as it is written or after its links.
func LeadsInto(path string, folders []string) bool {
	for _, folder := range folders {
		for _, from := range []string{folder, resolved(folder)} {
			for _, to := range []string{path, resolved(path)} {
				if below, err := filepath.Rel(from, to); err == nil && filepath.IsLocal(below) {
					return true
				}
			}
		}
	}
	return false
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolved(parent), filepath.Base(path))
}
