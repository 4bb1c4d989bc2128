package disk

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentd/workspace/paths"
)

// ErrRaced means that a file changed between its reading and its writing.
var ErrRaced = errors.New("the file changed meanwhile")

// KeepMode is the mode with which a write leaves a file its own, and gives a new one the usual.
const KeepMode fs.FileMode = 0

// Write replaces the file, or creates it if was is nil, so that a crash or a full disk leaves
// the old file or the new one. It returns [ErrRaced] if the file is no longer as it was.
//
// Replacing also means that a hard link to a file elsewhere is never written through.
func (t Target) Write(data []byte, was fs.FileInfo, mode fs.FileMode) error {
	fill := func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
	return t.WriteFrom(fill, was, mode)
}

// WriteFrom is like Write, for content of any size.
func (t Target) WriteFrom(fill func(io.Writer) error, was fs.FileInfo, mode fs.FileMode) error {
	return t.InRoot(func(root *os.Root, name string) error {
		var err error
		if was != nil && mode == KeepMode {
			err = checkWritable(root, name)
		} else {
			err = root.MkdirAll(path.Dir(name), 0o777)
		}
		if err != nil {
			return err
		}
		temp := tempName(name)
		defer func() { _ = root.Remove(temp) }()
		fillLikeOld := func(file *os.File) error {
			if was != nil && was.Mode().IsRegular() {
				keepAttributes(file, root, name)
			}
			return fill(file)
		}
		if err := writeNew(root, temp, fillLikeOld, was, mode); err != nil {
			return err
		}
		if now, _ := root.Lstat(name); StampOf(now) != StampOf(was) {
			return ErrRaced
		}
		return root.Rename(temp, name)
	})
}

// tempName returns a name beside a file's, from which a rename can replace it.
func tempName(name string) string {
	return path.Join(path.Dir(name), ".agentd-"+rand.Text()[:10]+".tmp")
}

// IsTemporary reports whether a file has such a name. A crash may have left it.
func IsTemporary(name string) bool {
	matches, _ := path.Match(".agentd-??????????.tmp", path.Base(name))
	return matches
}

// checkWritable asks the system whether a file may be written, which a rename would not ask.
func checkWritable(root *os.Root, name string) error {
	file, err := root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// keepAttributes gives a file the extended attributes of the one that it is to replace.
func keepAttributes(file *os.File, root *os.Root, replaced string) {
	old, err := root.OpenFile(replaced, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer old.Close()
	copyAttributes(file, old)
}

// TakeAttributes gives the file the extended attributes of another, as far as it may.
func (t Target) TakeAttributes(from Target) {
	_ = t.InRoot(func(root *os.Root, name string) error {
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return from.InRoot(func(root *os.Root, name string) error {
			keepAttributes(file, root, name)
			return nil
		})
	})
}

// writeNew makes a file with the owner of like, if that is not nil, and syncs it.
func writeNew(root *os.Root, name string, fill func(*os.File) error, like fs.FileInfo, mode fs.FileMode) error {
	setsMode := like != nil || mode != KeepMode
	initial := fs.FileMode(0o666) // less the umask
	if setsMode {
		initial = 0o600 // the content may be private
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return err
	}
	if like != nil {
		copyOwner(file, like)
		if mode == KeepMode {
			mode = like.Mode()
		}
	}
	err = fill(file)
	if err == nil && setsMode {
		err = file.Chmod(mode)
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Remove removes a file, a link or an empty folder.
func (t Target) Remove() error { return t.InRoot((*os.Root).Remove) }

// OpenFolders makes the folders on the way to the target writable, and returns how to set them
// back. A command may have made one read-only.
func (t Target) OpenFolders() (setBack func()) {
	type folder struct {
		path string
		mode fs.FileMode
	}
	var opened []folder
	dir := t.Folder
	for step := range strings.SplitSeq(paths.Below(t.Folder, t.Path), "/") {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			break
		}
		if info.Mode()&0o700 != 0o700 {
			if err := os.Chmod(dir, info.Mode()|0o700); err == nil {
				opened = append(opened, folder{dir, info.Mode()})
			}
		}
		dir = filepath.Join(dir, step)
	}
	return func() {
		for _, folder := range slices.Backward(opened) {
			_ = os.Chmod(folder.path, folder.mode)
		}
	}
}
