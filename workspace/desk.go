package workspace

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// quitTime is how soon before it goes away an editor may close a document as part of quitting.
const quitTime = 2 * time.Second

// A desk is one editor with its open buffers. Several workspaces sit at one when
// runs have outlived the editors that started them.
type desk struct {
	editor Editor

	mu         sync.Mutex
	buffers    map[string]*buffer // by the editor's path
	closed     map[string]*buffer // within the last quitTime, with edits of the agent's
	workspaces map[*Workspace]bool
	gone       bool // the editor has left
}

func newDesk(editor Editor) *desk {
	return &desk{editor: editor, buffers: map[string]*buffer{}, closed: map[string]*buffer{}, workspaces: map[*Workspace]bool{}}
}

// Attach has a workspace that was detached use the editor and the buffers of
// another. Its folders stay its own.
func (w *Workspace) Attach(other *Workspace) {
	w.desk.Load().vacate(w)
	w.sitAt(other.desk.Load())
}

func (w *Workspace) sitAt(d *desk) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.workspaces[w] = true
	w.desk.Store(d)
}

func (d *desk) vacate(w *Workspace) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.workspaces, w)
}

func (d *desk) deserted() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.gone
}

func (d *desk) buffer(path string) *buffer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.buffers[path]
}

func (d *desk) open() []*buffer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Values(d.buffers))
}

// replace puts in a document's next version, or closes it for nil. Once the editor
// has left, whatever it still says is ignored.
func (d *desk) replace(path string, next *buffer) {
	d.mu.Lock()
	previous := d.buffers[path]
	switch {
	case d.gone:
		d.mu.Unlock()
		return
	case next != nil:
		d.buffers[path] = next
		delete(d.closed, path)
	case previous != nil:
		delete(d.buffers, path)
		d.linger(previous)
	}
	d.mu.Unlock()
	if previous != nil {
		d.retire(previous, next)
	} else if next != nil {
		d.announce(next.resolved)
	}
}

// linger keeps a closed buffer for a moment. The caller holds the lock.
func (d *desk) linger(b *buffer) {
	if len(b.edits.all()) == 0 {
		return
	}
	d.closed[b.path] = b
	time.AfterFunc(quitTime, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.closed[b.path] == b {
			delete(d.closed, b.path)
		}
	})
}

func (d *desk) retire(b, next *buffer) {
	b.next = next
	close(b.replaced)
	d.announce(b.resolved)
}

func (d *desk) announce(resolved string) {
	d.mu.Lock()
	workspaces := slices.Collect(maps.Keys(d.workspaces))
	d.mu.Unlock()
	for _, w := range workspaces {
		w.watcher.announce(resolved)
	}
}

// A seat is the editor at a workspace's present desk.
type seat struct{ w *Workspace }

func (s seat) Delete(ctx context.Context, path string) error {
	return s.w.desk.Load().editor.Delete(ctx, path)
}
