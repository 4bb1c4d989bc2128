package changes

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/paths"
)

// A database is files that are of use only together, in the state of one moment: SQLite's
// file with its logs, or the folder of a server or a key-value store.
type database struct {
	path     string
	isFolder bool
}

var (
	logSuffixes = []string{"-wal", "-shm", "-journal", ".wal"}
	folderMarks = []string{"PG_VERSION", "WiredTiger", "ibdata1", "data.mdb", "CURRENT"}
)

// A databaseFinder tells which database a file belongs to. It looks at each folder once.
type databaseFinder struct {
	// known reports whether a path is there, or has been.
	known   func(path string) bool
	folders map[string]string
}

// of returns the database that a file below a root is a part of, if it is.
func (d *databaseFinder) of(root, path string) (database, bool) {
	if folder := d.folderOf(root, filepath.Dir(path)); folder != "" {
		return database{folder, true}, true
	}
	for _, suffix := range logSuffixes {
		if main, isLog := strings.CutSuffix(path, suffix); isLog && d.known(main) {
			return database{path: main}, true
		}
	}
	named := slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".db3", ".duckdb"}, filepath.Ext(path))
	return database{path: path}, named || d.known(path+"-wal") || isSQLite(path)
}

func (d *databaseFinder) folderOf(root, dir string) string {
	if dir == root || !paths.Within(root, dir) {
		return ""
	}
	folder, met := d.folders[dir]
	if met {
		return folder
	}
	folder = d.folderOf(root, filepath.Dir(dir))
	if folder == "" && slices.ContainsFunc(folderMarks, func(mark string) bool { return d.known(filepath.Join(dir, mark)) }) {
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

// parts returns the files that a database of one file can consist of.
func (d database) parts() []string {
	parts := []string{d.path}
	for _, suffix := range logSuffixes {
		parts = append(parts, d.path+suffix)
	}
	return parts
}

// inUse reports whether a process has one of the files open. Only Linux tells.
func (d database) inUse() bool {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		dir := filepath.Join("/proc", process.Name(), "fd")
		descriptors, _ := os.ReadDir(dir)
		for _, descriptor := range descriptors {
			open, _ := os.Readlink(filepath.Join(dir, descriptor.Name()))
			if slices.Contains(d.parts(), open) || d.isFolder && paths.Within(d.path, open) && paths.Exists(open) {
				return true
			}
		}
	}
	return false
}
