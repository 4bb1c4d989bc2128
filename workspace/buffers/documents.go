package buffers

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// quitTime is how soon before it goes away an editor may close a document as part of quitting.
const quitTime = 2 * time.Second

// documents are what one editor has open. Several overlays use them when runs have outlived
// the editors that started them.
type documents struct {
	editor Editor  // nil if there is never one
	poller *poller // nil unless the editor is a [PolledEditor]

	buffersMu  sync.Mutex         // guards the rest, and is taken before an edit log's editsMu
	open       map[string]*Buffer // by the editor's path
	justClosed map[string]*Buffer // within the last quitTime, with edits of the agent's
	overlays   map[*Overlay]bool
	editorGone bool
}

func newDocuments(editor Editor) *documents {
	d := &documents{editor: editor, open: map[string]*Buffer{}, justClosed: map[string]*Buffer{}, overlays: map[*Overlay]bool{}}
	if polled, ok := editor.(PolledEditor); ok {
		d.poller = &poller{editor: polled, pastDigests: map[string][]string{}}
	}
	return d
}

// newBuffer returns the first version of a document, which is not among the open ones yet.
func (d *documents) newBuffer(editorPath, resolved string, content func() string) *Buffer {
	return &Buffer{EditorPath: editorPath, Path: resolved, Text: content, owner: d, edits: &editLog{}, replaced: make(chan struct{})}
}

func (d *documents) addOverlay(o *Overlay) {
	d.buffersMu.Lock()
	defer d.buffersMu.Unlock()
	d.overlays[o] = true
}

func (d *documents) removeOverlay(o *Overlay) {
	d.buffersMu.Lock()
	defer d.buffersMu.Unlock()
	delete(d.overlays, o)
}

func (d *documents) isEditorGone() bool {
	d.buffersMu.Lock()
	defer d.buffersMu.Unlock()
	return d.editorGone
}

func (d *documents) get(editorPath string) *Buffer {
	d.buffersMu.Lock()
	defer d.buffersMu.Unlock()
	return d.open[editorPath]
}

func (d *documents) all() []*Buffer {
	d.buffersMu.Lock()
	defer d.buffersMu.Unlock()
	return slices.Collect(maps.Values(d.open))
}

// find returns the buffer of the file at a real path, or nil. If the file is open
// under several names, one with changes wins.
func (d *documents) find(resolved string) *Buffer {
	var found *Buffer
	for _, b := range d.all() {
		if b.Path == resolved && (found == nil || found.untouched()) {
			found = b
		}
	}
	return found
}

// replace puts in a document's next version, or closes it for nil. Once the editor
// has left, whatever it still says is ignored.
func (d *documents) replace(editorPath string, next *Buffer) {
	d.buffersMu.Lock()
	if d.editorGone {
		d.buffersMu.Unlock()
		return
	}
	previous := d.open[editorPath]
	if next != nil {
		d.open[editorPath] = next
		delete(d.justClosed, editorPath)
	} else if previous != nil {
		delete(d.open, editorPath)
		d.rememberClosedLocked(previous)
	}
	d.buffersMu.Unlock()

	if previous != nil {
		d.retire(previous, next)
	} else if next != nil {
		d.announce(next.Path)
	}
}

// rememberClosedLocked keeps a buffer with edits of the agent's for a moment. If the editor is
// quitting, [Overlay.Detach] still finds those edits.
func (d *documents) rememberClosedLocked(b *Buffer) {
	if len(b.edits.all()) == 0 {
		return
	}
	d.justClosed[b.EditorPath] = b
	time.AfterFunc(quitTime, func() {
		d.buffersMu.Lock()
		defer d.buffersMu.Unlock()
		if d.justClosed[b.EditorPath] == b {
			delete(d.justClosed, b.EditorPath)
		}
	})
}

// retire wakes those who wait for the version after b.
func (d *documents) retire(b, next *Buffer) {
	b.next = next
	close(b.replaced)
	d.announce(b.Path)
}

func (d *documents) announce(resolved string) {
	d.buffersMu.Lock()
	overlays := slices.Collect(maps.Keys(d.overlays))
	d.buffersMu.Unlock()
	for _, o := range overlays {
		o.changed(resolved)
	}
}
