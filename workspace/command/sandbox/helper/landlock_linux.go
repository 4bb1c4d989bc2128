package helper

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// HasLandlock asks for version 2, since 1 forbids every rename between folders.
func HasLandlock() bool {
	version, err := ll.LandlockGetABIVersion()
	return err == nil && version >= 2
}

// restrict confines the helper where it cannot have namespaces.
func restrict(plan *Plan) error {
	rules := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadDir, "/")}
	for _, path := range slices.Concat(Devices, []string{"/dev/ptmx", "/dev/pts"}, plan.Writable) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RWDirs(path).WithRefer())
		} else if err == nil {
			rules = append(rules, landlock.RWFiles(path))
		}
	}
	rules = append(rules, landlock.ROFiles(allExcept("/", plan.Hidden)...).IgnoreIfMissing())
	return landlock.V3.BestEffort().RestrictPaths(rules...)
}

// allExcept returns paths that together hold everything in dir but the hidden.
// Landlock can only allow, so the way to each hidden path is allowed piece by piece.
func allExcept(dir string, hidden []string) []string {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	switch {
	case slices.Contains(hidden, dir):
		return nil
	case !slices.ContainsFunc(hidden, func(path string) bool { return strings.HasPrefix(path, prefix) }):
		return []string{dir}
	}
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 { // where a link leads is allowed or not by itself
			paths = append(paths, allExcept(path.Join(dir, entry.Name()), hidden)...)
		}
	}
	return paths
}
