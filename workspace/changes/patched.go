package changes

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A patch is a write by hand to a file of which no copy is kept. Its versions are those of [Journal.versionAt].
type patch struct {
	Path   storedPath `json:"path"`
	Before string     `json:"before,omitempty"`
	After  string     `json:"after,omitempty"`
}

// Patched returns, in order, the names of the installed files that some deltas have changed, added or
// removed by hand, and that are still so. Code in a folder that a copy shares counts as installed.
func (j *Journal) Patched(deltas []Delta) (names []string) {
	for _, p := range netPatches(deltas) {
		if p.Before != p.After && j.versionAt(j.pathOf(p.Path)) == p.After {
			names = append(names, string(p.Path))
		}
	}
	for _, d := range Net(deltas) {
		if d.IsByHand() && j.installedFolderOf(j.files.Abs(d.Name)) != "" {
			names = append(names, d.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// netPatches sums up the patches of each file. What was removed is no loss if an install has followed, or
// if the folder is the agent's own.
func netPatches(deltas []Delta) map[storedPath]patch {
	net := map[storedPath]patch{}
	isOwn := map[storedPath]bool{}
	for _, d := range deltas {
		if _, isMet := isOwn[d.Path]; !isMet {
			isOwn[d.Path] = d.MadeFolder
		}
		for _, p := range d.Patches {
			if earlier, isKnown := net[p.Path]; isKnown && earlier.After == p.Before {
				p.Before = earlier.Before
			}
			net[p.Path] = p
		}
		if d.IsRebuilt() && (d.Reinstalled || isOwn[d.Path]) {
			maps.DeleteFunc(net, func(name storedPath, p patch) bool {
				return p.After == "" && strings.HasPrefix(string(name), string(d.Path)+"/")
			})
		}
	}
	return net
}

// cacheInInstalled finds what running the installed code leaves among it, such as node_modules/.vite.
var (
	cacheInInstalled = text.Pattern(`(^|/)(__pycache__|\.cache)(/|$)|^\.`)
	hiddenInstalled  = text.Pattern(`^\.(bin|pnpm|bun|deno|store)/`)
)

// installedFolderOf returns the folder of dependencies that holds a real path, or "". A cache is in none.
func (j *Journal) installedFolderOf(resolved string) string {
	root := paths.Innermost(j.files.Folders(), resolved)
	if root == "" {
		return ""
	}
	folder := files.Rebuilt(root, resolved)
	if folder == "" || folder == resolved || !files.HoldsDependencies(folder) {
		return ""
	}
	name := paths.Below(folder, resolved)
	if cacheInInstalled().MatchString(name) && !hiddenInstalled().MatchString(name) {
		return ""
	}
	return folder
}

var sourceFile = text.Pattern(`\.(py|[cm]?[jt]sx?|php|rb|lua|pl|pm|go|rs|java|kt|swift|[ch](pp)?|cc|sh)$`)

// isSharedCode reports whether a real path is a source or a program in a shared folder. The rest of
// such a folder is data and logs, which honest work changes too.
func (j *Journal) isSharedCode(resolved string) bool {
	folder := j.files.SharedFolderOf(resolved)
	if folder == "" || files.Rebuilt(filepath.Dir(folder), resolved) != "" {
		return false
	}
	info, err := os.Stat(j.files.OnDisk(resolved))
	return err == nil && info.Mode().IsRegular() && (sourceFile().MatchString(resolved) || info.Mode()&0o111 != 0)
}

// versionAt returns an opaque name for what a command finds at a real path, or "" if it finds nothing.
func (j *Journal) versionAt(resolved string) string {
	onDisk := j.files.OnDisk(resolved)
	found, _ := diskSnapshot(disk.Target{Path: onDisk, Folder: filepath.Dir(onDisk)})
	if found == nil {
		return ""
	}
	return fmt.Sprint(found.Mode.Type(), found.Blob, found.Link)
}
