package files

import (
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// saveTime is how long the several events of one save are waited for.
const saveTime = 50 * time.Millisecond

// A fileWatch follows one file, wherever it leads.
type fileWatch struct {
	watcher *Watcher
	path    string
	timer   *time.Timer

	namesMu sync.Mutex
	names   []string // the file's own real name, and where it leads if it is a link
}

// WatchFile calls changed soon after the file at path has been written, created
// or removed, until stop is called. Neither it nor its folder need exist yet, and
// it may lie outside the workspace.
func (w *Watcher) WatchFile(path string, changed func()) (stop func()) {
	f := &fileWatch{watcher: w, path: path}
	f.timer = time.AfterFunc(time.Hour, func() {
		f.renew()
		changed()
	})
	f.timer.Stop()
	unsubscribe := w.Subscribe(f.hear)
	f.renew()
	return func() {
		unsubscribe()
		f.timer.Stop()
	}
}

// renew watches the way to the file as it is now: a folder may have been made, or a link changed.
func (f *fileWatch) renew() {
	own := filepath.Join(paths.Real(filepath.Dir(f.path)), filepath.Base(f.path))
	names := []string{own, paths.Real(f.path)}
	f.namesMu.Lock()
	f.names = names
	f.namesMu.Unlock()
	for _, name := range names {
		top := filepath.Dir(name)
		for disk.StampAt(top).IsZero() && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
		f.watcher.Watch(top, name)
	}
}

func (f *fileWatch) hear(path string, _ bool) {
	f.namesMu.Lock()
	defer f.namesMu.Unlock()
	eventsLost := path == ""
	if eventsLost || slices.ContainsFunc(f.names, func(name string) bool { return paths.Within(path, name) }) {
		f.timer.Reset(saveTime)
	}
}
