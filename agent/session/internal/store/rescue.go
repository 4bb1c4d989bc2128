package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const rescueTime = 30 * 24 * time.Hour

// Rescue writes a plain copy of a file into the folder of a batch, and returns that
// folder. Old batches are cleared away.
func (s *Store) Rescue(batch, name string, content io.Reader) (string, error) {
	dir := filepath.Join(s.dir, "undone", batch)
	if _, err := os.Stat(dir); err != nil {
		entries, _ := os.ReadDir(filepath.Dir(dir))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > rescueTime {
				_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), entry.Name()))
			}
		}
	}
	path := filepath.Join(dir, strings.TrimPrefix(name, filepath.VolumeName(name)))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, content)
	return dir, errors.Join(err, file.Close())
}
