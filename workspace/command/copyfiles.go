package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"agentd/workspace/files"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// The limits of a [Copy].
const (
	maxCopied   = 2 << 30
	largeToCopy = 128 << 20 // a file, or a folder that git ignores
	manyToCopy  = 20_000    // files in such a folder
)

// fill writes through an [os.Root], since the model may have put a link where a folder was.
func (c *Copy) fill(ctx context.Context, substitutes []Substitute) (err error) {
	if err := c.lock.Lock(); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, copyFolderMode); err != nil {
		return err
	}
	if c.root, err = os.OpenRoot(c.dir); err != nil {
		return err
	}
	if err := c.copyTree(ctx); err != nil {
		return err
	}
	for _, s := range append(c.unsaved(), substitutes...) {
		if !filepath.IsLocal(s.Name) || c.shares(c.files.Abs(s.Name)) {
			continue
		}
		if err := c.put(s); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) shares(resolved string) bool {
	for ; paths.Within(c.files.Root(), resolved) && resolved != c.files.Root(); resolved = filepath.Dir(resolved) {
		if c.dependencies[resolved] != "" || c.borrowed[resolved] != "" {
			return true
		}
	}
	return false
}

func (c *Copy) copyTree(ctx context.Context) error {
	root := c.files.Root()
	folders := c.files.Folders()
	ignores := search.NewLookup(root)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if path == root || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if err != nil {
			return nil // what we cannot read, no command can
		}
		info, err := entry.Info()
		if err != nil {
			return nil // it has just been removed
		}
		name := paths.Below(root, path)
		isRebuilt := info.IsDir() && files.IsRebuiltFolder(path)
		switch {
		case path == c.holder, c.files.IsClosed(folders, path), isRebuilt && !files.HoldsDependencies(path):
		case isRebuilt, c.files.SharedFolderOf(path) != "":
			err = c.share(c.dependencies, path, info)
		case info.Mode()&fs.ModeSymlink != 0:
			link, _ := os.Readlink(path)
			err = c.root.Symlink(link, name)
		case entry.Name() == ".git", info.IsDir() && ignores.Ignored(path, true) && isLarge(path):
			err = c.share(c.borrowed, path, info)
		case info.IsDir():
			return c.root.Mkdir(name, copyFolderMode)
		case !info.Mode().IsRegular():
		case info.Size() > largeToCopy, files.IsSecret(path):
			err = c.share(c.borrowed, path, info)
		default:
			err = c.copyFile(path, name, info)
		}
		if err == nil && info.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}

func isLarge(dir string) (large bool) {
	var size, count int64
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
			count++
		}
		if large = size > largeToCopy || count > manyToCopy; large {
			return fs.SkipAll
		}
		return nil
	})
	return large
}

// share makes a link to what is at a path, or a place to mount it on.
func (c *Copy) share(shared map[string]string, path string, info fs.FileInfo) error {
	shared[path] = path
	name := paths.Below(c.files.Root(), path)
	switch {
	case !c.mounted:
		return c.root.Symlink(path, name)
	case info.IsDir():
		return c.root.Mkdir(name, copyFolderMode)
	}
	return c.root.WriteFile(name, nil, 0o600)
}

// copyFile keeps the file's time, so that a build makes only what depends on the substitutes.
func (c *Copy) copyFile(path, name string, info fs.FileInfo) error {
	if c.size += info.Size(); c.size > maxCopied {
		return fmt.Errorf("the workspace has more than %d GiB to copy", maxCopied>>30)
	}
	source, err := os.Open(path)
	if err != nil {
		return nil // as for a folder that cannot be read
	}
	defer source.Close()
	target, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), c.root.Chtimes(name, info.ModTime(), info.ModTime()))
}

// unsaved returns the files as the editor has them, where that is not as on disk.
func (c *Copy) unsaved() (all []Substitute) {
	for resolved := range c.files.Overlay().Unsaved([]string{c.files.Root()}) {
		file, err := c.files.Load(resolved, files.Looking)
		if err != nil {
			continue
		}
		s := Substitute{Name: c.files.NameOf(resolved), Mode: 0o644, Content: file.Encode(file.Text)}
		if file.Info != nil {
			s.Mode = file.Info.Mode()
		}
		all = append(all, s)
	}
	return all
}

func (c *Copy) put(s Substitute) error {
	if err := c.root.RemoveAll(s.Name); err != nil || s.Absent {
		return err
	}
	if err := c.root.MkdirAll(filepath.Dir(s.Name), copyFolderMode); err != nil {
		return err
	}
	if s.Mode&fs.ModeSymlink != 0 {
		return c.root.Symlink(string(s.Content), s.Name)
	}
	return c.root.WriteFile(s.Name, s.Content, s.Mode.Perm())
}
