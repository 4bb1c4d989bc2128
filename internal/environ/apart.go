package environ

import (
	"os"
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

// LeadsInto reports whether the way to an absolute path enters one of some folders. Where it ends
// is not enough, since a link in such a folder can be made to lead anywhere.
func LeadsInto(path string, folders []string) bool {
	const mostLinks = 40
	here, ahead := splitRoot(path)
	for links := 0; !isOneOf(here, folders) && links <= mostLinks; {
		if len(ahead) == 0 {
			return false
		}
		next := filepath.Join(here, ahead[0])
		ahead = ahead[1:]
		target, err := os.Readlink(next)
		if err != nil {
			here = next
			continue
		}
		links++
		root, parts := splitRoot(target)
		if filepath.IsAbs(target) {
			here = root
		}
		ahead = append(parts, ahead...)
	}
	return true
}

func splitRoot(path string) (root string, parts []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

// isOneOf goes by identity too, since a folder can have several spellings.
func isOneOf(path string, folders []string) bool {
	info, _ := os.Lstat(path)
	return slices.ContainsFunc(folders, func(folder string) bool {
		other, _ := os.Stat(folder)
		return path == filepath.Clean(folder) || os.SameFile(info, other)
	})
}
