package store

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// How long saved outputs are kept, and how many bytes of them for all sessions together.
const (
	outputTime  = 7 * 24 * time.Hour
	outputSpace = 256 << 20
)

// OutputFolder returns where a session keeps the whole of the results that were cut. It need not exist.
func OutputFolder(stateDir, session string) string {
	return filepath.Join(stateDir, "outputs", session)
}

// SaveOutput writes a text to a file in a session's folder of outputs, and returns its path.
func (s *Store) SaveOutput(session, text string) (path string, err error) {
	s.PruneOutputs(len(text))
	folder := OutputFolder(s.dir, session)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	// Named by its content, so that a command which is repeated takes no more space.
	path = filepath.Join(folder, fmt.Sprintf("%.5x.txt", sha256.Sum256([]byte(text))))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		_ = os.Remove(path)
		return "", err
	}
	return path, nil
}

// PruneOutputs removes the outputs that are too old, and the oldest of the rest until there is room for so many bytes.
func (s *Store) PruneOutputs(room int) {
	type output struct {
		fs.FileInfo
		path string
	}
	var outputs []output
	_ = filepath.WalkDir(OutputFolder(s.dir, ""), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			outputs = append(outputs, output{info, path})
		}
		return nil
	})
	slices.SortFunc(outputs, func(a, b output) int { return b.ModTime().Compare(a.ModTime()) })
	used := int64(room)
	for _, o := range outputs {
		used += o.Size()
		if used > outputSpace || time.Since(o.ModTime()) > outputTime {
			_ = os.Remove(o.path)
			_ = os.Remove(filepath.Dir(o.path)) // if that was its last
		}
	}
}
