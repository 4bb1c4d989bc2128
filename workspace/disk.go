package workspace

import (
	"bytes"
	"cmp"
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

	"agentd/internal/fault"
	"agentd/workspace/files"
)

// maxFileSize is the size of the largest file that is read or edited.
const maxFileSize = 32 << 20

// errRaced means that a file changed between its reading and its writing.
var errRaced = errors.New("the file changed meanwhile")

// A stamp is a cheap hint at a file's content. The zero stamp is that of no file.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	if info == nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func stampAt(path string) stamp {
	info, _ := os.Stat(path)
	return stampOf(info)
}

// read returns the bytes of a regular file. Its information is returned
// whenever the file exists, even with an error.
func (t target) read() (data []byte, info fs.FileInfo, err error) {
	err = t.inRoot(func(root *os.Root, name string) error {
		// Opening a device can have effects, and opening a FIFO would block.
		if info, err = root.Stat(name); err != nil {
			return err
		}
		if err := t.checkRegular(info); err != nil {
			return err
		}
		f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		_, err = content.ReadFrom(io.LimitReader(f, maxFileSize))
		data = content.Bytes()
		return err
	})
	return data, info, err
}

// stream hands the content of a regular file of any size to use.
func (t target) stream(use func(io.Reader) error) error {
	return t.inRoot(func(root *os.Root, name string) error {
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := use(file); err != nil {
			return errors.New(err.Error()) // it may be about another file than this
		}
		return nil
	})
}

func (t target) checkRegular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fault.New(fault.InvalidArgs, "%s is a folder. Use list_directory", t.name)
	case !info.Mode().IsRegular():
		return fault.New(fault.Failed, "%s is a %s, not a regular file, so it is not opened", t.name, kindOf(info.Mode()))
	case info.Size() > maxFileSize:
		return fault.New(fault.TooLarge, "%s has %d bytes, and the limit is %d MiB. Look at parts of it with bash: head, tail or grep", t.name, info.Size(), maxFileSize>>20)
	}
	return nil
}

func kindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "folder"
	case mode.IsRegular():
		return "file"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	case mode&fs.ModeNamedPipe != 0:
		return "FIFO"
	case mode&fs.ModeSocket != 0:
		return "socket"
	}
	return "device"
}

// write replaces the file, or creates it if was is nil, so that a crash or a
// full disk leaves the old file or the new one. It returns errRaced if the file
// is no longer as it was. A mode of 0 keeps the file's own.
//
// Replacing also means that a hard link to a file elsewhere is never written through.
func (t target) write(data []byte, was fs.FileInfo, mode fs.FileMode) error {
	return t.writeFrom(func(w io.Writer) error { _, err := w.Write(data); return err }, was, mode)
}

// writeFrom is like write, for content of any size.
func (t target) writeFrom(fill func(io.Writer) error, was fs.FileInfo, mode fs.FileMode) error {
	return t.inRoot(func(root *os.Root, name string) error {
		if err := prepare(root, name, was, mode == 0); err != nil {
			return err
		}
		temp := path.Join(path.Dir(name), ".agentd-"+rand.Text()[:10]+".tmp")
		defer func() { _ = root.Remove(temp) }()
		if err := writeNew(root, temp, fill, was, mode); err != nil {
			return err
		}
		if now, _ := root.Lstat(name); stampOf(now) != stampOf(was) {
			return errRaced
		}
		return root.Rename(temp, name)
	})
}

// prepare makes the folder of a new file. For an old one that keeps its mode it
// asks the system whether it may be written, which a rename would not ask.
func prepare(root *os.Root, name string, was fs.FileInfo, keepsMode bool) error {
	if was == nil || !keepsMode {
		return root.MkdirAll(path.Dir(name), 0o777)
	}
	f, err := root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		return f.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func writeNew(root *os.Root, name string, fill func(io.Writer) error, like fs.FileInfo, mode fs.FileMode) error {
	initial := fs.FileMode(0o666) // less the umask
	if like != nil || mode != 0 {
		initial = 0o600
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return err
	}
	if like != nil {
		copyOwner(f, like)
		mode = cmp.Or(mode, like.Mode())
	}
	if err = fill(f); err == nil && initial == 0o600 {
		err = f.Chmod(mode)
	}
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func (t target) remove() error {
	return t.inRoot(func(root *os.Root, name string) error { return root.Remove(name) })
}

func (t target) lstat() (info fs.FileInfo, err error) {
	err = t.inRoot(func(root *os.Root, name string) error {
		info, err = root.Lstat(name)
		return err
	})
	return info, err
}

// unlock makes the folders on the way to the target writable, and returns how to set them
// back. A command may have made one read-only.
func (t target) unlock() (relock func()) {
	var locked []string
	modes := map[string]fs.FileMode{}
	dir := t.folder
	for step := range strings.SplitSeq(files.Below(t.folder, t.resolved), "/") {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			break
		}
		if info.Mode()&0o700 != 0o700 && os.Chmod(dir, info.Mode()|0o700) == nil {
			locked, modes[dir] = append(locked, dir), info.Mode()
		}
		dir = filepath.Join(dir, step)
	}
	return func() {
		for _, dir := range slices.Backward(locked) {
			_ = os.Chmod(dir, modes[dir])
		}
	}
}
