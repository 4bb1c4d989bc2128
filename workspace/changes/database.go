package changes

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/files"
)

// A Database is files that are of use only together, in the state of one moment: SQLite's
// file with its logs, or the folder of a server or a key-value store.
type Database struct {
	Path     string
	IsFolder bool
}

var (
	logSuffixes = []string{"-wal", "-shm", "-journal", ".wal"}
	folderMarks = []string{"PG_VERSION", "WiredTiger", "ibdata1", "data.mdb", "CURRENT"}
)

// Databases tells which database a file belongs to. It looks at each folder once.
type Databases struct {
	// Known reports whether a path is there, or has been.
	Known   func(path string) bool
	folders map[string]string
}

// Of returns the database that a file below a root is a part of, if it is.
func (d *Databases) Of(root, path string) (Database, bool) {
	if folder := d.folderOf(root, filepath.Dir(path)); folder != "" {
		return Database{folder, true}, true
	}
	for _, suffix := range logSuffixes {
		if main, isLog := strings.CutSuffix(path, suffix); isLog && d.Known(main) {
			return Database{Path: main}, true
		}
	}
	named := slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".db3", ".duckdb"}, filepath.Ext(path))
	return Database{Path: path}, named || d.Known(path+"-wal") || isSQLite(path)
}

func (d *Databases) folderOf(root, dir string) string {
	if dir == root || !files.Within(root, dir) {
		return ""
	}
	folder, met := d.folders[dir]
	if met {
		return folder
	}
	folder = d.folderOf(root, filepath.Dir(dir))
	if folder == "" && slices.ContainsFunc(folderMarks, func(mark string) bool { return d.Known(filepath.Join(dir, mark)) }) {
		folder = dir
	}
	if d.folders == nil {
		d.folders = map[string]string{}
	}
	d.folders[dir] = folder
	return folder
}

func isSQLite(path string) bool {
	const header = "SQLite format 3\x00"
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size()%512 != 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return string(start) == header
}

// Parts returns the files that a database of one file can consist of.
func (d Database) Parts() []string {
	parts := []string{d.Path}
	for _, suffix := range logSuffixes {
		parts = append(parts, d.Path+suffix)
	}
	return parts
}

// InUse reports whether a process has one of the files open. Only Linux tells.
func (d Database) InUse() bool {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		dir := filepath.Join("/proc", process.Name(), "fd")
		descriptors, _ := os.ReadDir(dir)
		for _, descriptor := range descriptors {
			open, _ := os.Readlink(filepath.Join(dir, descriptor.Name()))
			if slices.Contains(d.Parts(), open) || d.IsFolder && files.Within(d.Path, open) && files.Exists(open) {
				return true
			}
		}
	}
	return false
}
