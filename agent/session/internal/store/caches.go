package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentd/workspace/files"
)

const cacheTime = 30 * 24 * time.Hour

// CacheFolder returns where the commands of a workspace have their private caches. It need not exist.
func CacheFolder(stateDir, workspace string) string {
	return filepath.Join(stateDir, "caches", fmt.Sprintf("%.8x", sha256.Sum256([]byte(workspace))))
}

// UseCaches notes that a workspace's caches are in use, and removes those that have not been for long.
func (s *Store) UseCaches(workspace string) {
	own := CacheFolder(s.dir, workspace)
	_ = os.Chtimes(own, time.Time{}, time.Now())
	entries, _ := os.ReadDir(filepath.Dir(own))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheTime {
			_ = files.RemoveAll(filepath.Join(filepath.Dir(own), entry.Name()))
		}
	}
}
