package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentd/internal/fault"
	imagefile "agentd/internal/picture" // a picture, in this package, is what the model knows of a text
	"agentd/workspace/buffers"
	"agentd/workspace/internal/disk"
)

// Read returns the current text of a file, unsaved changes included, and notes
// that the agent has seen it.
func (t *Tree) Read(path string) (string, error) {
	file, err := t.Load(path, Reading)
	if err != nil {
		return "", err
	}
	return t.show(file)
}

// ReadTextOrImage is like Read, but of an image it returns the bytes on disk.
func (t *Tree) ReadTextOrImage(path string) (content string, image []byte, err error) {
	file, err := t.Load(path, Reading)
	switch {
	case err != nil:
		return "", nil, err
	case imagefile.Is(file.Data):
		return "", file.Data, nil
	case imagefile.Named(file.Path) && fault.KindOf(file.NoText) == fault.TooLarge:
		return "", nil, fault.New(fault.TooLarge, "%v", imagefile.TooLarge(file.Name))
	}
	content, err = t.show(file)
	return content, nil, err
}

func (t *Tree) show(file *buffers.File) (string, error) {
	// That a file is missing is news only of one that the agent has seen.
	if file.NoText == nil && (file.Exists || t.LastSeen(file.Path) != "") {
		t.noteSeen(file)
	}
	return file.Text, file.ReadError()
}

// Peek is like Read, for a text that the agent is not shown as a whole.
func (t *Tree) Peek(path string) (string, error) {
	file, err := t.Load(path, Reading)
	if err != nil {
		return "", err
	}
	return file.Text, file.ReadError()
}

// An Entry describes one file or folder.
type Entry struct {
	Name     string
	Kind     string // file, folder, symlink, FIFO, socket or device
	Size     int64
	Mode     fs.FileMode
	Modified time.Time
	Link     string // where a symlink points
	Unsaved  bool   // the editor has other text than the disk
}

// Stat describes what path leads to.
func (t *Tree) Stat(path string) (Entry, error) {
	target, err := t.Locate(path, Looking)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Name: target.Name, Kind: "file"}
	info, err := target.Lstat()
	if err == nil {
		entry.Kind = disk.KindOf(info.Mode())
		entry.Size = info.Size()
		entry.Mode = info.Mode().Perm()
		entry.Modified = info.ModTime()
	}
	if buffer := t.unsaved()[target.Path]; buffer != nil {
		entry.Size = int64(len(buffer.Text()))
		entry.Unsaved = true
		return entry, nil // it need not be on disk yet
	}
	return entry, t.withNearby(target, err)
}

// List returns the name, kind and link of what is in a folder, in order of name.
// A new file that has not been saved yet is among them.
func (t *Tree) List(path string) ([]Entry, error) {
	target, err := t.Locate(path, Looking)
	if err != nil {
		return nil, err
	}
	entries, err := t.listLayers(target)
	for resolved := range t.unsaved() {
		if filepath.Dir(resolved) != target.Path {
			continue
		}
		name := filepath.Base(resolved)
		if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
			entries[i].Unsaved = true
		} else {
			entries = append(entries, Entry{Name: name, Kind: "file", Unsaved: true})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, t.withNearby(target, err)
}

func listOnDisk(target disk.Target) ([]Entry, error) {
	var entries []Entry
	err := target.InRoot(func(root *os.Root, name string) error {
		info, err := root.Stat(name)
		if err != nil {
			return err
		}
		if !info.IsDir() {
			return fault.New(fault.InvalidArgs, "%s is not a folder. Use read_file or stat_file", target.Name)
		}
		dir, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer dir.Close()
		found, err := dir.ReadDir(-1)
		for _, e := range found {
			entry := Entry{Name: e.Name(), Kind: disk.KindOf(e.Type())}
			if e.Type()&fs.ModeSymlink != 0 {
				entry.Link, _ = root.Readlink(filepath.Join(name, e.Name()))
			}
			entries = append(entries, entry)
		}
		return err
	})
	return entries, err
}
