package workspace

import (
	"path/filepath"

	"agentd/workspace/files"

	"agentd/internal/text"
)

// A buffer is one version of a document that the editor has open. Apart from
// next it never changes, so it can be used without a lock.
type buffer struct {
	desk           *desk
	path, resolved string
	version        int32
	text           func() string // it may be put together only when it is first wanted

	// saved is the last text that the buffer shared with the disk, if any. While
	// the buffer still has that text it holds no work of the user's, and yields to
	// whatever is on disk.
	saved *string
	disk  stamp // when saved was last checked

	lastSave stamp // of the file as the editor last wrote it

	edits *editLog // shared by all versions

	replaced chan struct{} // closed once next is set
	next     *buffer       // nil if the document was closed
}

func (b *buffer) untouched() bool { return b.saved != nil && *b.saved == b.text() }

// UpdateBuffer records that the editor has the file at path open with this text.
func (w *Workspace) UpdateBuffer(path string, version int32, content string) {
	w.UpdateBufferLazily(path, version, func() string { return content })
}

// UpdateBufferLazily is like UpdateBuffer, for an editor that keeps a text in pieces. content
// may be called at any time, or never.
func (w *Workspace) UpdateBufferLazily(path string, version int32, content func() string) {
	d := w.desk.Load()
	b := &buffer{desk: d, path: path, version: version, text: content, replaced: make(chan struct{})}
	previous := d.buffer(path)
	if previous != nil {
		b.resolved, b.saved, b.disk, b.lastSave, b.edits = previous.resolved, previous.saved, previous.disk, previous.lastSave, previous.edits
	} else {
		b.edits = &editLog{}
		if b.resolved = realPath(path); text.Same(content(), "") && stampAt(b.resolved) == (stamp{}) {
			b.saved = new(content()) // a new file, with nothing typed yet
		}
	}

	// An editor does not say that it reloaded a file, so compare while the disk is
	// newer than the buffer's last agreement with it.
	if now := stampAt(b.resolved); now != b.disk {
		untouched := b.untouched() || previous != nil && previous.untouched()
		if disk, ok := diskText(b.resolved); ok && text.Same(disk, content()) {
			b.saved, b.disk = new(content()), now
			b.edits.savedAt(version)
		} else if !untouched {
			b.disk = now
		}
	}
	d.replace(path, b)
}

// SaveBuffer records that the editor says it has written the buffer to disk.
func (w *Workspace) SaveBuffer(path string) {
	d := w.desk.Load()
	previous := d.buffer(path)
	if previous == nil {
		return
	}
	now := stampAt(previous.resolved)
	b := &buffer{
		desk: d, path: path, resolved: previous.resolved, version: previous.version, text: previous.text,
		lastSave: now, edits: previous.edits, replaced: make(chan struct{}),
	}
	// Neovim says so too when it has written a copy, and the user may have typed during a slow save.
	if disk, ok := diskText(b.resolved); ok && text.Same(disk, b.text()) {
		b.saved, b.disk = new(b.text()), now
		b.edits.savedAt(b.version)
	}
	d.replace(path, b)
}

// CloseBuffer records that the editor has closed the document.
func (w *Workspace) CloseBuffer(path string) { w.desk.Load().replace(path, nil) }

// bufferAt returns the buffer of the file at resolved, or nil. If the file is open
// under several names, one with changes wins.
func (w *Workspace) bufferAt(resolved string) *buffer {
	var found *buffer
	for _, b := range w.desk.Load().open() {
		if b.resolved == resolved && (found == nil || found.untouched()) {
			found = b
		}
	}
	return found
}

// unsaved returns the buffers in the workspace whose text is not on disk, by real path.
func (w *Workspace) unsaved() map[string]*buffer {
	if w.quiet != nil {
		w.inquireAgain()
	}
	found, folders := map[string]*buffer{}, w.Folders()
	for _, b := range w.desk.Load().open() {
		if b.untouched() || files.Innermost(folders, b.resolved) == "" {
			continue
		}
		if disk, _ := diskText(b.resolved); !text.Same(disk, b.text()) {
			found[b.resolved] = b
		}
	}
	return found
}

// diskText reads a file only to compare it with its buffer, so no rule applies.
func diskText(resolved string) (string, bool) {
	data, _, err := target{resolved: resolved, folder: filepath.Dir(resolved)}.read()
	if err != nil {
		return "", false
	}
	content, _, ok := text.Decode(data)
	return content, ok
}

// saves returns, for each open file that the editor has saved, the stamp of that save.
func (w *Workspace) saves() map[string]stamp {
	all := map[string]stamp{}
	for _, b := range w.desk.Load().open() {
		if b.lastSave != (stamp{}) {
			all[b.resolved] = b.lastSave
		}
	}
	return all
}
