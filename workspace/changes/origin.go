package changes

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"agentd/internal/text"
	"agentd/workspace/internal/disk"
)

// MaxOriginContent is the size of the largest file that can be merged, and so has its content in an [Origin].
const MaxOriginContent = maxInMemory

const (
	originList = "origin.json"
	originPack = "origin.pack"
)

// An Origin is the files of a workspace as they were when a copy was made of it. The texts are in
// one file, one after another, since a file for each would double the time that a copy takes.
type Origin struct {
	files map[storedPath]originFile // by their names from the copy's top
	pack  *os.File
}

type originFile struct {
	snapshot
	Modified int64  `json:"modified,omitempty"`
	Ignored  bool   `json:"ignored,omitempty"`
	At       *int64 `json:"at,omitempty"` // where the pack has its content, if it is text
}

// An OriginWriter makes an [Origin]. It is safe for concurrent use.
type OriginWriter struct {
	dir string

	filesMu sync.Mutex // guards the rest
	Origin
	packed *bufio.Writer
	size   int64
}

// CreateOrigin begins an origin in a folder. It is whole once it has been closed.
func CreateOrigin(dir string) (*OriginWriter, error) {
	pack, err := os.OpenFile(filepath.Join(dir, originPack), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	origin := Origin{files: map[storedPath]originFile{}, pack: pack}
	return &OriginWriter{dir: dir, Origin: origin, packed: bufio.NewWriterSize(pack, 1<<20)}, nil
}

// AddLink adds a symlink.
func (w *OriginWriter) AddLink(name, link string, ignored bool) {
	w.filesMu.Lock()
	defer w.filesMu.Unlock()
	w.files[storedPath(name)] = originFile{snapshot: snapshot{Mode: fs.ModeSymlink, Link: storedPath(link)}, Ignored: ignored}
}

// AddFile adds one that has just been copied to a path. Its content is nil if it is too large to merge.
func (w *OriginWriter) AddFile(name, path string, content []byte, ignored bool) error {
	stamp := disk.StampAt(path)
	copied := fileSnapshot(stamp.Mode, content)
	if content == nil {
		if copied, _ = diskSnapshot(disk.Target{Path: path, Folder: filepath.Dir(path)}); copied == nil {
			return fmt.Errorf("%s cannot be read", path)
		}
	}
	copied.content = nil
	file := originFile{snapshot: *copied, Modified: stamp.Modified, Ignored: ignored}
	isText := content != nil && !text.IsBinary(content)

	w.filesMu.Lock()
	defer w.filesMu.Unlock()
	if isText {
		file.At = new(w.size)
		w.size += file.Size
		if _, err := w.packed.Write(content); err != nil {
			return err
		}
	}
	w.files[storedPath(name)] = file
	return nil
}

// Close writes the list of the files.
func (w *OriginWriter) Close() error {
	list, err := json.Marshal(w.listed())
	return errors.Join(err, w.packed.Flush(), w.pack.Close(), os.WriteFile(filepath.Join(w.dir, originList), list, 0o600))
}

// A listedFile has its name as a value, since JSON would not keep every name as a key.
type listedFile struct {
	Path storedPath `json:"path"`
	originFile
}

func (o *Origin) listed() []listedFile {
	list := make([]listedFile, 0, len(o.files))
	for name, file := range o.files {
		list = append(list, listedFile{name, file})
	}
	return list
}

// OpenOrigin returns the origin in a folder. The caller must close it.
func OpenOrigin(dir string) (*Origin, error) {
	var list []listedFile
	data, err := os.ReadFile(filepath.Join(dir, originList))
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	o := &Origin{files: make(map[storedPath]originFile, len(list))}
	if err == nil {
		o.pack, err = os.Open(filepath.Join(dir, originPack))
	}
	if err != nil {
		return nil, fmt.Errorf("what the copy in %s was made of cannot be read: %w", dir, err)
	}
	for _, file := range list {
		o.files[file.Path] = file.originFile
	}
	return o, nil
}

// Close releases the origin.
func (o *Origin) Close() error { return o.pack.Close() }

// snapshotOf returns a file with its content, if that is text. It is nil if there was no such file.
func (o *Origin) snapshotOf(name storedPath) *snapshot {
	file, wasThere := o.files[name]
	if !wasThere {
		return nil
	}
	if file.At != nil {
		content := make([]byte, file.Size)
		_, _ = o.pack.ReadAt(content, *file.At)
		// Without its content a file only merges less well, but with another it would merge wrongly.
		if read := fileSnapshot(file.Mode, content); read.Blob == file.Blob {
			return read
		}
	}
	return &file.snapshot
}
