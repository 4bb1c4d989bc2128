package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// A state is a file as it is now, in its buffer and on disk.
type state struct {
	target
	exists  bool
	text    string // the current text, from the buffer or the disk
	unsaved bool   // it is the buffer's, and the disk has another
	buffer  *buffer

	// On disk:
	info     fs.FileInfo // nil if nothing is there
	data     []byte
	encoding text.Encoding
	missing  error // why nothing is there, if nothing is
	opaque   error // why what is there has no text, if it has none
}

// load looks at a file. A file that is missing or has no text is not an error.
func (w *Workspace) load(t target) (*state, error) { return w.examine(t, w.quiet != nil) }

// skim is like load, for one of many files: an editor is asked only about those that it is known to have changed.
func (w *Workspace) skim(t target) (*state, error) {
	return w.examine(t, w.quiet != nil && w.bufferAt(t.resolved) != nil)
}

func (w *Workspace) examine(t target, ask bool) (*state, error) {
	s := &state{target: t, buffer: w.bufferAt(t.resolved)}
	var err error
	s.data, s.info, err = t.read()
	switch {
	case err == nil:
		var ok bool
		if s.text, s.encoding, ok = text.Decode(s.data); !ok {
			s.opaque = fault.New(fault.Binary, "%s is a binary file of %d bytes. If it matters, inspect it with bash: file or od", t.name, len(s.data))
		}
	case s.info != nil:
		s.opaque = err
	case fault.KindOf(err) != fault.NotFound:
		return nil, err
	default:
		s.missing = err
	}
	if s.exists = s.info != nil; ask {
		if s.buffer, err = w.inquire(s); err != nil {
			return nil, err
		}
	}
	if b := s.buffer; b != nil {
		same := s.exists && s.opaque == nil && text.Same(b.text(), s.text)
		if same || !b.untouched() {
			s.text, s.exists, s.opaque, s.unsaved = b.text(), true, nil, !same
		}
	}
	return s, nil
}

// readable returns why the file has no text to read, if it has none.
func (s *state) readable() error {
	if !s.exists {
		return s.missing
	}
	return s.opaque
}

// Read returns the current text of a file, unsaved changes included, and notes
// that the agent has seen it.
func (v *View) Read(path string) (string, error) { return v.read(path, true) }

// Peek is like Read, for a text that the agent is not shown as a whole.
func (v *View) Peek(path string) (string, error) { return v.read(path, false) }

func (v *View) read(path string, shown bool) (string, error) {
	t, err := v.locate(path, reading)
	if err != nil {
		return "", err
	}
	s, err := v.ws.load(t)
	if err != nil {
		return "", err
	}
	if shown && s.opaque == nil && (s.exists || v.memory.digest(t.resolved) != "") {
		v.memory.note(t, s.digest(), stampOf(s.info))
	}
	return s.text, s.readable()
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
func (v *View) Stat(path string) (Entry, error) {
	t, err := v.locate(path, looking)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Name: t.name, Kind: "file"}
	info, err := t.lstat()
	if err == nil {
		entry.Kind, entry.Size, entry.Mode, entry.Modified = kindOf(info.Mode()), info.Size(), info.Mode().Perm(), info.ModTime()
	}
	if b := v.ws.unsaved()[t.resolved]; b != nil {
		entry.Size, entry.Unsaved, err = int64(len(b.text())), true, nil
	}
	return entry, err
}

// List returns the name, kind and link of what is in a folder, in order of name.
// A new file that has not been saved yet is among them.
func (v *View) List(path string) ([]Entry, error) {
	t, err := v.locate(path, looking)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	err = t.inRoot(func(root *os.Root, name string) error {
		if info, err := root.Stat(name); err != nil || !info.IsDir() {
			return cmp.Or(err, fault.New(fault.InvalidArgs, "%s is not a folder. Use read_file or stat_file", t.name))
		}
		dir, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer dir.Close()
		found, err := dir.ReadDir(-1)
		for _, e := range found {
			entry := Entry{Name: e.Name(), Kind: kindOf(e.Type())}
			if e.Type()&fs.ModeSymlink != 0 {
				entry.Link, _ = root.Readlink(filepath.Join(name, e.Name()))
			}
			entries = append(entries, entry)
		}
		return err
	})
	for resolved := range v.ws.unsaved() {
		if filepath.Dir(resolved) != t.resolved {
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
	return entries, err
}
