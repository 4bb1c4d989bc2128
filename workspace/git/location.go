package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/paths"
)

// A Location is where the parts of a repository are, by their real paths. In an ordinary
// repository DotGit, Own and Common are one folder.
type Location struct {
	Top    string // the work tree
	DotGit string // the .git at its top, which is a file in a worktree or a submodule
	Own    string // the git folder with this work tree's HEAD and index
	Common string // the git folder with the refs, the objects and the configuration
}

// Find returns the repository that holds a real folder.
func Find(dir string) (Location, bool) {
	for {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil {
			return locate(dir, info.IsDir()), true
		}
		if dir == filepath.Dir(dir) {
			return Location{}, false
		}
		dir = filepath.Dir(dir)
	}
}

// FindProject is like [Find], for the repository that a project in a folder belongs to. A home
// folder that is a repository of dotfiles is no project's, unless it is the folder itself.
func FindProject(folder, home string) (Location, bool) {
	repository, found := Find(folder)
	if !found {
		return Location{}, false
	}
	if repository.Top != folder && home != "" && repository.Top == paths.Real(home) {
		return Location{}, false
	}
	return repository, true
}

func locate(top string, isFolder bool) Location {
	dotGit := filepath.Join(top, ".git")
	resolved := paths.Real(dotGit)
	location := Location{Top: top, DotGit: resolved, Own: resolved, Common: resolved}
	if isFolder {
		return location
	}
	own := follow(dotGit, "gitdir:")
	if own == "" {
		return location
	}
	location.Own = paths.Real(own)
	location.Common = location.Own
	if common := follow(filepath.Join(own, "commondir"), ""); common != "" {
		location.Common = paths.Real(common)
	}
	return location
}

// follow returns the git folder that a file names after prefix, or "" if it is none.
func follow(file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return ""
	}
	data, _ := os.ReadFile(file)
	dir := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(file), dir)
	}
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err != nil {
		return ""
	}
	return dir
}

// GitDirs returns DotGit, Own and Common, each once.
func (l Location) GitDirs() []string {
	return slices.Compact([]string{l.DotGit, l.Own, l.Common})
}

// HooksPath returns the folder that core.hooksPath names, or "".
func (l Location) HooksPath() string {
	config, _ := os.ReadFile(filepath.Join(l.Common, "config"))
	for line := range strings.Lines(string(config)) {
		key, value, _ := strings.Cut(line, "=")
		if !strings.EqualFold(strings.TrimSpace(key), "hooksPath") {
			continue
		}
		value = strings.Trim(value, " \t\r\n\"")
		if filepath.IsAbs(value) {
			return value
		}
		// husky names a folder of stubs, which run the scripts in the one above.
		return filepath.Join(l.Top, strings.TrimSuffix(value, "/_"))
	}
	return ""
}

// IsGitDir reports whether a folder is a git folder that git could still read.
func IsGitDir(dir string) bool {
	has := func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	return has("HEAD") && (has("objects") || has("commondir"))
}
