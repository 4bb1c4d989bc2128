// Package search owns walking a folder as git sees it, and finding lines in its files.
package search

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A Dir is one folder of a walk.
type Dir struct {
	Path   string        // absolute and slash-separated
	Files  []string      // the regular files that are not ignored, in order
	Links  []string      // and the symlinks
	Left   []fs.DirEntry // .git, and what is ignored
	Ignore *Ignore
}

// Walk calls visit for root and each folder below it, parents first and in
// order of name, until visit returns false. It follows no symlink, and leaves
// out .git, what git ignores, and the folders that enter refuses.
func Walk(ctx context.Context, root string, enter func(path string) bool, visit func(Dir) bool) {
	var walk func(path string, ignore *Ignore) bool
	walk = func(path string, ignore *Ignore) bool {
		entries, _ := os.ReadDir(path) // an unreadable folder is an empty one
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" && e.Type().IsRegular() }) {
			ignore = ignore.With(path, readSmall(path+"/.gitignore"))
		}
		dir := Dir{Path: path, Ignore: ignore}
		var folders []string
		for _, e := range entries {
			child := dir.Join(e.Name())
			switch {
			case e.Name() == ".git" || ignore.Ignores(child, e.IsDir()):
				dir.Left = append(dir.Left, e)
			case e.IsDir():
				folders = append(folders, child)
			case e.Type().IsRegular():
				dir.Files = append(dir.Files, e.Name())
			case e.Type()&fs.ModeSymlink != 0:
				dir.Links = append(dir.Links, e.Name())
			}
		}
		if ctx.Err() != nil || !visit(dir) {
			return false
		}
		for _, child := range folders {
			if enter(child) && !walk(child, ignore) {
				return false
			}
		}
		return true
	}
	walk(filepath.ToSlash(root), inherited(root))
}

// Join returns the path of a name in the folder.
func (d Dir) Join(name string) string { return strings.TrimSuffix(d.Path, "/") + "/" + name }

// inherited returns the rules that reach root from the repository around it.
func inherited(root string) *Ignore {
	var above []string
	for dir := root; ; {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			ignore := (*Ignore)(nil).With(filepath.ToSlash(dir), readSmall(filepath.Join(dir, ".git", "info", "exclude")))
			for i, parent := range slices.Backward(above) {
				ignore = ignore.With(filepath.ToSlash(parent), readSmall(filepath.Join(parent, ".gitignore")))
				child := root
				if i > 0 {
					child = above[i-1]
				}
				// A folder that the repository ignores is no part of it.
				if ignore.Ignores(filepath.ToSlash(child), true) {
					return nil
				}
			}
			return ignore
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
}

func readSmall(path string) []byte {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 1<<20))
	return data
}
