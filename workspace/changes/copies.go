package changes

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// Copies keeps the content of files, exactly, in a folder that only the user can read.
//
// Content is cut into pieces at places that it chooses itself, so two versions of a file share
// all but the pieces around an edit. A piece is a file named by its SHA-256. Content of several
// pieces has a list of their digests, named by the SHA-256 of the whole and ".list".
type Copies struct{ Dir string }

const listSuffix = ".list"

func (c Copies) path(name string) string { return filepath.Join(c.Dir, name[:2], name) }

// lock keeps a sweep from removing a piece that new content is about to share.
func (c Copies) lock() (*flock.Flock, error) {
	return flock.New(filepath.Join(c.Dir, "lock")), os.MkdirAll(c.Dir, 0o700)
}

// Put keeps content of about some size, all or nothing, and returns its SHA-256. hold must
// note that the content is needed, where a sweep will look.
func (c Copies) Put(content io.Reader, size int64, hold func(id string) error) (string, error) {
	lock, err := c.lock()
	if err == nil {
		err = lock.RLock()
	}
	if err != nil {
		return "", err
	}
	defer lock.Close()
	batch := batch{copies: c, staged: map[string]string{}}
	defer batch.discard()

	whole, list := sha256.New(), []byte{}
	pieces := newCutter(io.TeeReader(content, whole), size)
	for pieces.Scan() {
		digest := sha256.Sum256(pieces.Bytes())
		list = append(list, digest[:]...)
		if err := batch.stage(hex.EncodeToString(digest[:]), pieces.Bytes()); err != nil {
			return "", err
		}
	}
	if pieces.Err() != nil {
		return "", pieces.Err()
	}
	id := hex.EncodeToString(whole.Sum(nil))
	if len(list) != sha256.Size {
		if err := batch.stage(id+listSuffix, list); err != nil {
			return "", err
		}
	}
	if err := hold(id); err != nil {
		return "", err
	}
	return id, batch.commit()
}

// A batch is files that have been written under temporary names. If the disk fills up, the
// room that they took is given back.
type batch struct {
	copies Copies
	staged map[string]string // by their final paths
}

func (b batch) stage(name string, content []byte) error {
	path := b.copies.path(name)
	// After a loss of power a file can be there, and empty.
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) || b.staged[path] != "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	b.staged[path] = file.Name()
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (b batch) commit() error {
	for path, temp := range b.staged {
		if err := os.Rename(temp, path); err != nil {
			return err
		}
		delete(b.staged, path)
	}
	return nil
}

func (b batch) discard() {
	for _, temp := range b.staged {
		_ = os.Remove(temp)
	}
}

// pieces returns the names of the pieces of some content.
func (c Copies) pieces(id string) ([]string, error) {
	if _, err := hex.DecodeString(id); err != nil || len(id) != 2*sha256.Size {
		return nil, fs.ErrNotExist
	}
	list, err := os.ReadFile(c.path(id + listSuffix))
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(c.path(id))
		return []string{id}, err
	}
	var names []string
	for digest := range slices.Chunk(list, sha256.Size) {
		names = append(names, hex.EncodeToString(digest))
	}
	return names, err
}

// WriteTo writes the content that Put has kept. The error is [fs.ErrNotExist] if there is none.
func (c Copies) WriteTo(w io.Writer, id string) error {
	names, err := c.pieces(id)
	if err != nil {
		return err
	}
	whole := sha256.New()
	for _, name := range names {
		piece, err := os.ReadFile(c.path(name))
		if err != nil {
			return fmt.Errorf("its copy in %s has lost a piece", c.Dir)
		}
		if _, err := io.MultiWriter(w, whole).Write(piece); err != nil {
			return err
		}
	}
	if hex.EncodeToString(whole.Sum(nil)) != id {
		return fmt.Errorf("its copy in %s is damaged", c.Dir)
	}
	return nil
}

// Sweep removes all but the content that is held.
func (c Copies) Sweep(held func() ([]string, error)) error {
	lock, err := c.lock()
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	ids, err := held()
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, id := range ids {
		names, err := c.pieces(id)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, name := range append(names, id) {
			needed[name] = true
		}
	}
	return filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == lock.Path() || needed[strings.TrimSuffix(entry.Name(), listSuffix)] {
			return err
		}
		return os.Remove(path)
	})
}

// newCutter returns a scanner of pieces. It cuts where a hash of the last 64 bytes begins with
// enough zeros. Large content gets large pieces, since each costs a file.
func newCutter(content io.Reader, size int64) *bufio.Scanner {
	zeros := 14
	if size > 16<<20 {
		zeros = 18
	}
	least, most := 1<<zeros, 8<<zeros
	scanner := bufio.NewScanner(content)
	scanner.Buffer(make([]byte, min(size+1, int64(4*most))), 4*most)
	scanner.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		if len(data) == 0 || len(data) < most && !atEnd {
			return 0, nil, nil
		}
		end := min(len(data), most)
		var hash uint64
		for i := least; i < end; i++ {
			scattered := (uint64(data[i]) + 1) * 0x9e3779b97f4a7c15
			hash = hash<<1 + (scattered^scattered>>29)*0xbf58476d1ce4e5b9
			if hash>>(64-zeros) == 0 {
				end = i + 1
			}
		}
		return end, data[:end], nil
	})
	return scanner
}
