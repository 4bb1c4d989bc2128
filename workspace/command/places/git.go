package places

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Git returns what belongs to the repository that holds dir: its .git, and for a
// worktree or a submodule the folders that this leads to.
func Git(dir string) []string {
	for ; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return []string{dotGit}
		} else if err == nil {
			own := follow(dotGit, "gitdir:")
			return slices.DeleteFunc([]string{dotGit, own, follow(join(own, "commondir"), "")}, func(path string) bool { return path == "" })
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
	}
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

// Hooks returns the folder that core.hooksPath names in the repository that holds dir, or "".
func Hooks(dir string) string {
	repository := Git(dir)
	if len(repository) == 0 {
		return ""
	}
	config, _ := os.ReadFile(filepath.Join(repository[len(repository)-1], "config"))
	for line := range strings.Lines(string(config)) {
		if key, value, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(key), "hooksPath") {
			if value = strings.Trim(value, " \t\r\n\""); filepath.IsAbs(value) {
				return value
			}
			// husky names a folder of stubs, which run the scripts in the one above.
			return filepath.Join(filepath.Dir(repository[0]), strings.TrimSuffix(value, "/_"))
		}
	}
	return ""
}
