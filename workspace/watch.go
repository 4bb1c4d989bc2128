package workspace

import (
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentd/workspace/files"

	"github.com/fsnotify/fsnotify"
)

// A watcher tells its subscribers which files may have changed.
//
// It watches only the folders that lead to files of interest, so that the size
// of the workspace costs nothing. Folders, because editors save by renaming.
type watcher struct {
	mu          sync.Mutex
	events      *fsnotify.Watcher // nil until it is needed
	done        chan struct{}
	closed      bool
	folders     map[string]bool
	subscribers map[*subscriber]bool
}

// A subscriber hears of a path. If folder is set, a watched folder went away or
// events were lost, so anything may have changed and must be watched anew.
type subscriber struct {
	hear func(path string, folder bool)
}

func (w *watcher) subscribe(hear func(path string, folder bool)) (stop func()) {
	s := &subscriber{hear}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.subscribers == nil {
		w.subscribers = map[*subscriber]bool{}
	}
	w.subscribers[s] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.subscribers, s)
	}
}

func (w *watcher) announce(path string) { w.tell(path, false) }

func (w *watcher) tell(path string, folder bool) {
	w.mu.Lock()
	subscribers := slices.Collect(maps.Keys(w.subscribers))
	w.mu.Unlock()
	for _, s := range subscribers {
		s.hear(path, folder)
	}
}

// watch watches the folders from top down to that of path, as far as it can.
func (w *watcher) watch(top, path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	if w.events == nil {
		events, err := fsnotify.NewWatcher()
		if err != nil {
			slog.Warn("cannot watch files", "error", err)
			w.closed = true
			return
		}
		w.events, w.done, w.folders = events, make(chan struct{}), map[string]bool{}
		go w.listen()
	}
	for dir := filepath.Dir(path); files.Within(top, dir); dir = filepath.Dir(dir) {
		if !w.folders[dir] && w.events.Add(dir) == nil {
			w.folders[dir] = true
		}
		if dir == top {
			break
		}
	}
}

func (w *watcher) listen() {
	defer close(w.done)
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			gone := event.Has(fsnotify.Remove) || event.Has(fsnotify.Rename)
			w.tell(event.Name, gone && w.forget(event.Name))
		case err, open := <-w.events.Errors:
			if !open {
				return
			}
			slog.Warn("file events were lost", "error", err)
			w.forget("")
			w.tell("", true)
		}
	}
}

// forget drops a folder and those below it, or all for "", so that they are
// watched anew. It reports whether there were any.
func (w *watcher) forget(top string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if top != "" && !w.folders[top] {
		return false
	}
	maps.DeleteFunc(w.folders, func(dir string, _ bool) bool { return top == "" || files.Within(top, dir) })
	return true
}

func (w *watcher) close() {
	w.mu.Lock()
	events := w.events
	w.closed = true
	w.mu.Unlock()
	if events != nil {
		_ = events.Close()
		<-w.done
	}
}

// WatchFile calls changed soon after the file at path has been written, created
// or removed, until stop is called. Neither it nor its folder need exist yet, and
// it may lie outside the workspace.
func (w *Workspace) WatchFile(path string, changed func()) (stop func()) {
	const quiet = 50 * time.Millisecond // a save is several events
	var (
		mu    sync.Mutex
		names []string // the file's own name, and where it leads if it is a link
	)
	arm := func() {
		own := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
		mu.Lock()
		names = []string{own, realPath(path)}
		mu.Unlock()
		for _, name := range []string{own, realPath(path)} {
			top := filepath.Dir(name)
			for stampAt(top) == (stamp{}) && top != filepath.Dir(top) {
				top = filepath.Dir(top)
			}
			w.watcher.watch(top, name)
		}
	}
	timer := time.AfterFunc(time.Hour, func() {
		arm()
		changed()
	})
	timer.Stop()
	unsubscribe := w.watcher.subscribe(func(at string, _ bool) {
		mu.Lock()
		defer mu.Unlock()
		if at == "" || slices.ContainsFunc(names, func(name string) bool { return files.Within(at, name) }) {
			timer.Reset(quiet)
		}
	})
	arm()
	return func() {
		unsubscribe()
		timer.Stop()
	}
}
