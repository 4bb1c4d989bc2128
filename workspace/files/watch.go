package files

import (
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"agentd/workspace/paths"

	"github.com/fsnotify/fsnotify"
)

// A Watcher tells its subscribers which files may have changed.
//
// It watches only the folders that lead to files of interest, so that the size
// of the workspace costs nothing. Folders, because editors save by renaming.
// The zero Watcher is ready for use.
type Watcher struct {
	watchesMu   sync.Mutex        // guards all of it, and is never held while a subscriber is called
	events      *fsnotify.Watcher // nil until it is needed
	done        chan struct{}
	closed      bool
	folders     map[string]bool
	subscribers map[*subscriber]bool
}

type subscriber struct {
	hear func(path string, anything bool)
}

// Subscribe has hear called with each real path that may have changed, until stop is called. If
// anything is set, a watched folder went away or events were lost, so any file may have changed
// and must be watched anew. hear must not block.
func (w *Watcher) Subscribe(hear func(path string, anything bool)) (stop func()) {
	s := &subscriber{hear}
	w.watchesMu.Lock()
	defer w.watchesMu.Unlock()
	if w.subscribers == nil {
		w.subscribers = map[*subscriber]bool{}
	}
	w.subscribers[s] = true
	return func() {
		w.watchesMu.Lock()
		defer w.watchesMu.Unlock()
		delete(w.subscribers, s)
	}
}

// Announce tells the subscribers of a change that the disk does not show.
func (w *Watcher) Announce(path string) { w.tell(path, false) }

func (w *Watcher) tell(path string, anything bool) {
	w.watchesMu.Lock()
	subscribers := slices.Collect(maps.Keys(w.subscribers))
	w.watchesMu.Unlock()
	for _, s := range subscribers {
		s.hear(path, anything)
	}
}

// Watch watches the folders from top down to that of path, as far as it can.
func (w *Watcher) Watch(top, path string) {
	w.watchesMu.Lock()
	defer w.watchesMu.Unlock()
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
		w.events = events
		w.done = make(chan struct{})
		w.folders = map[string]bool{}
		go w.listen()
	}
	for dir := filepath.Dir(path); paths.Within(top, dir); dir = filepath.Dir(dir) {
		if !w.folders[dir] {
			if err := w.events.Add(dir); err == nil {
				w.folders[dir] = true
			}
		}
		if dir == top {
			break
		}
	}
}

func (w *Watcher) listen() {
	defer close(w.done)
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			lostFolder := false
			if event.Has(fsnotify.Remove) || event.Has(fsnotify.Rename) {
				lostFolder = w.forget(event.Name)
			}
			w.tell(event.Name, lostFolder)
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
func (w *Watcher) forget(top string) bool {
	w.watchesMu.Lock()
	defer w.watchesMu.Unlock()
	if top != "" && !w.folders[top] {
		return false
	}
	maps.DeleteFunc(w.folders, func(dir string, _ bool) bool { return top == "" || paths.Within(top, dir) })
	return true
}

// Close stops watching the disk.
func (w *Watcher) Close() {
	w.watchesMu.Lock()
	events := w.events
	w.closed = true
	w.watchesMu.Unlock()
	if events != nil {
		_ = events.Close()
		<-w.done
	}
}
