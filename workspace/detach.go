package workspace

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
	"agentd/workspace/files"
)

// An Orphan is what the agent changed in a buffer that the editor never saved.
type Orphan struct {
	Path    string
	Diff    string // empty for a file of secrets
	Written bool   // the change is on disk now
}

// Detach records that the editor has gone: from now on files are read and written
// on disk. It returns the agent's changes that were only in buffers, and with write
// it makes them on disk where it can. The user's own unsaved typing is never written.
func (w *Workspace) Detach(write bool) []Orphan {
	d := w.desk.Load()
	d.mu.Lock()
	d.gone = true
	open, closed := slices.Collect(maps.Values(d.buffers)), slices.Collect(maps.Values(d.closed))
	d.mu.Unlock()

	// The buffers stay meanwhile, so that a run reads its own edits and makes no new one.
	var orphans []Orphan
	for _, b := range slices.Concat(open, closed) {
		if orphan, ok := b.orphan(write); ok {
			orphans = append(orphans, orphan)
		}
	}
	d.mu.Lock()
	clear(d.buffers)
	d.mu.Unlock()
	for _, b := range open {
		d.retire(b, nil)
	}
	slices.SortFunc(orphans, func(a, b Orphan) int { return strings.Compare(a.Path, b.Path) })
	return orphans
}

// orphan reports false if the buffer holds nothing of the agent's that the disk lacks.
func (b *buffer) orphan(write bool) (Orphan, bool) {
	edits := b.edits.all()
	if len(edits) == 0 || b.untouched() {
		return Orphan{}, false
	}
	t := edits[0].target
	data, info, err := t.read()
	disk, encoding, isText := text.Decode(data)

	// What is left without the agent's edits is the user's. An edit that never
	// arrived, or that the user has undone, drops out here.
	users, separate := b.text(), true
	for _, e := range slices.Backward(edits) {
		if users, separate = text.Merge(e.after, users, e.before); !separate {
			users = edits[0].before
			break
		}
	}
	merged, fits := text.KeepEndings(disk, b.text()), true
	if !text.Same(users, disk) {
		merged, fits = text.Merge(users, disk, b.text())
	}
	if users == b.text() || fits && text.Same(merged, disk) || text.Same(b.text(), disk) {
		return Orphan{}, false
	}
	orphan := Orphan{Path: b.resolved}
	if !files.IsSecret(b.resolved) {
		orphan.Diff = text.Unified(t.name, users, b.text())
	}
	if write && separate && fits && isText && (err == nil || info == nil) {
		data, err = encoding.Encode(merged)
		orphan.Written = err == nil && t.write(data, info, 0) == nil
	}
	return orphan, true
}

// A bufferEdit is one that the editor was asked to make.
type bufferEdit struct {
	target
	version       int32 // of before
	before, after string
}

// An editLog holds the agent's edits of a document since that was last saved.
type editLog struct {
	mu    sync.Mutex
	edits []*bufferEdit
}

func (l *editLog) add(e *bufferEdit) (remove func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.edits = append(l.edits, e)
	return func() { l.drop(func(other *bufferEdit) bool { return other == e }) }
}

func (l *editLog) savedAt(version int32) {
	l.drop(func(e *bufferEdit) bool { return e.version < version })
}

func (l *editLog) drop(gone func(*bufferEdit) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.edits = slices.DeleteFunc(l.edits, gone)
}

func (l *editLog) all() []*bufferEdit {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.edits)
}
