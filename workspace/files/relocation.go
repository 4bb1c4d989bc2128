package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/fault"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// This file has what a boundary does for a checkout in a copy. A path in the original means its
// place in the copy. A shared folder is put together from its two layers, as the overlay does for commands.

// Relocation returns where the checkout is, if it is in a copy. The caller must not change it.
func (b *Boundary) Relocation() paths.Relocation { return b.relocation }

// Shown returns a real path as commands and the model know it.
func (b *Boundary) Shown(resolved string) string { return b.relocation.Shown(resolved) }

// SharedFolderOf returns the shared folder that holds a real path, or "".
func (b *Boundary) SharedFolderOf(resolved string) string {
	return paths.Innermost(b.relocation.Shared, resolved)
}

// resolve is [paths.Resolve] from the root. In a copy, each link leads where it would from the original's place.
func (b *Boundary) resolve(path string, follow bool) (string, error) {
	r := b.relocation
	if r.Copy == "" {
		return paths.Resolve(b.root, path, follow)
	}
	readlink := func(path string) (string, error) {
		layers := b.layers(r.InCopy(path))
		if len(layers) == 0 {
			return "", fs.ErrNotExist
		}
		return os.Readlink(layers[0])
	}
	// A command's `cd ..` may have been worked out from the copy's own path.
	beside := paths.Relocation{Original: filepath.Dir(r.Original), Copy: filepath.Dir(r.Copy)}
	resolved, err := paths.ResolveBy(readlink, r.InOriginal(b.root), beside.InOriginal(path), follow)
	return r.InCopy(resolved), err
}

// OnDisk returns a path by which agentd's own process finds what a command finds at another.
func (b *Boundary) OnDisk(path string) string {
	if b.relocation.Copy == "" {
		return path
	}
	resolved, _ := b.resolve(path, true)
	if layers := b.layers(resolved); len(layers) > 0 {
		return layers[0]
	}
	return resolved
}

// layers returns where on disk the content of a real path is, from the top down. That is the
// path itself, except in a shared folder: there it is nowhere, in one layer, or for a folder in both.
func (b *Boundary) layers(resolved string) []string {
	upper := b.SharedFolderOf(resolved)
	if upper == "" {
		return []string{resolved}
	}
	var found []string
	showsThrough := true
	for step := range strings.SplitSeq(paths.Below(upper, resolved), "/") {
		upper = filepath.Join(upper, step)
		info, err := os.Lstat(upper)
		switch {
		case err != nil:
			found = nil
		case info.Mode()&fs.ModeCharDevice != 0: // an overlay's mark for what has been removed
			return nil
		default:
			found = []string{upper}
			showsThrough = showsThrough && info.IsDir() && !disk.IsOpaque(upper)
		}
	}
	lower := b.relocation.InOriginal(resolved)
	if info, err := os.Lstat(lower); showsThrough && err == nil && (found == nil || info.IsDir()) {
		found = append(found, lower)
	}
	return found
}

// walkLayers is [filepath.WalkDir] over all that is on disk for a real folder, the lower layers of the shared folders in it too.
func (b *Boundary) walkLayers(dir string, visit fs.WalkDirFunc) {
	roots := b.layers(dir)
	for _, shared := range b.relocation.Shared {
		if shared != dir && paths.Within(dir, shared) {
			roots = append(roots, b.relocation.InOriginal(shared))
		}
	}
	for _, root := range roots {
		_ = filepath.WalkDir(root, visit)
	}
}

// isOnTop reports whether a path on disk is the layer that counts.
func (b *Boundary) isOnTop(onDisk string) bool {
	layers := b.layers(b.relocation.InCopy(onDisk))
	return len(layers) > 0 && layers[0] == onDisk
}

// targetInShared turns a target in a shared folder to the layer that has its content.
func (b *Boundary) targetInShared(target disk.Target) (disk.Target, error) {
	layers := b.layers(target.Path)
	if len(layers) == 0 {
		return disk.Target{}, disk.Explain(target.Name, &fs.PathError{Err: fs.ErrNotExist})
	}
	return b.inLayer(target, layers[0]), nil
}

// checkUnshared keeps a tool from changing a shared folder, since an overlay that is mounted would not see that.
func (b *Boundary) checkUnshared(path string) error {
	if len(b.relocation.Shared) == 0 {
		return nil
	}
	resolved, _ := b.resolve(path, false)
	if b.SharedFolderOf(resolved) == "" && b.SharedFolderOf(b.Path(path)) == "" {
		return nil
	}
	return fault.New(fault.InvalidArgs,
		"%s is in a folder that git ignores, and that this copy of the workspace shares with the original. Change it with a command. The change stays in the copy", path)
}

// inLayer returns a target with its content at a path on disk.
func (b *Boundary) inLayer(target disk.Target, onDisk string) disk.Target {
	target.Path = onDisk
	target.Folder = b.relocation.InCopy(target.Folder)
	if paths.Within(b.relocation.Original, onDisk) {
		target.Folder = b.relocation.InOriginal(target.Folder)
	}
	return target
}

// listLayers returns what is in the folder at a target, in no order.
func (b *Boundary) listLayers(target disk.Target) ([]Entry, error) {
	resolved := b.relocation.InCopy(target.Path)
	if b.SharedFolderOf(resolved) == "" {
		return listOnDisk(target)
	}
	var all []Entry
	for _, dir := range b.layers(resolved) {
		entries, err := listOnDisk(b.inLayer(target, dir))
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(entries, func(e Entry) bool { return !b.isOnTop(filepath.Join(dir, e.Name)) })...)
	}
	return all, nil
}

// IsEmptyFolder reports whether nothing is in the folder at a real path.
func (b *Boundary) IsEmptyFolder(resolved string) bool {
	entries, err := b.listLayers(disk.Target{Path: resolved, Folder: resolved})
	return err == nil && len(entries) == 0
}
