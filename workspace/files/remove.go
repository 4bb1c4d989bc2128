package files

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll is like [os.RemoveAll], and gets past folders that are read-only, as those of Go's modules are.
func RemoveAll(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
