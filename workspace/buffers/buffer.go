package buffers

import (
	"path/filepath"

	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A Buffer is one version of a document that the editor has open. Apart from
// next it never changes, so it can be used without a lock.
type Buffer struct {
	EditorPath string        // the editor's name for the file, which may lead through a link
	Path       string        // real
	Text       func() string // it may be put together only when it is first wanted

	owner   *documents
	version int32
	edits   *editLog // the same for all versions

	// savedText is the last text that the buffer had in common with the disk, if any. While
	// the buffer still has that text it holds no work of the user's, and yields to
	// whatever is on disk.
	savedText *string
	compared  disk.Stamp // of the file when it was last compared with the buffer
	lastSave  disk.Stamp // of the file as the editor last wrote it

	replaced chan struct{} // closed once next is set
	next     *Buffer       // nil if the document was closed
}

func (b *Buffer) untouched() bool { return b.savedText != nil && *b.savedText == b.Text() }

// latest returns the newest version so far, or the last before the document was closed.
func (b *Buffer) latest() *Buffer {
	for {
		select {
		case <-b.replaced:
			if b.next == nil {
				return b
			}
			b = b.next
		default:
			return b
		}
	}
}

// successor returns the start of the next version.
func (b *Buffer) successor() *Buffer {
	return &Buffer{
		EditorPath: b.EditorPath, Path: b.Path, Text: b.Text, owner: b.owner, version: b.version, edits: b.edits,
		savedText: b.savedText, compared: b.compared, lastSave: b.lastSave, replaced: make(chan struct{}),
	}
}

// matchesDisk reads the file only to compare it with the buffer, so no rule applies.
func (b *Buffer) matchesDisk() bool {
	content, isText := diskText(b.Path)
	return isText && text.Same(content, b.Text())
}

func diskText(resolved string) (content string, isText bool) {
	data, _, err := disk.Target{Path: resolved, Folder: filepath.Dir(resolved)}.Read()
	if err != nil {
		return "", false
	}
	content, _, isText = text.Decode(data)
	return content, isText
}

// markSaved notes that the file with this stamp has the buffer's text.
func (b *Buffer) markSaved(stamp disk.Stamp) {
	b.savedText = new(b.Text())
	b.compared = stamp
	b.edits.savedAt(b.version)
}

// Update records that the editor has the file at path open with some text. content may be called
// at any time, or never, so that an editor can keep a text in pieces.
func (o *Overlay) Update(path string, version int32, content func() string) {
	d := o.documents.Load()
	previous := d.get(path)
	var b *Buffer
	if previous != nil {
		b = previous.successor()
		b.Text = content
	} else {
		b = d.newBuffer(path, paths.Real(path), content)
		if text.Same(content(), "") && disk.StampAt(b.Path).IsZero() {
			b.savedText = new(content()) // a new file, with nothing typed yet
		}
	}
	b.version = version

	// An editor does not say that it reloaded a file, so compare while the disk is
	// newer than the buffer's last agreement with it.
	if now := disk.StampAt(b.Path); now != b.compared {
		mayReload := b.untouched() || previous != nil && previous.untouched()
		if b.matchesDisk() {
			b.markSaved(now)
		} else if !mayReload {
			b.compared = now
		}
	}
	d.replace(path, b)
}

// Save records that the editor says it has written the buffer to disk.
func (o *Overlay) Save(path string) {
	d := o.documents.Load()
	previous := d.get(path)
	if previous == nil {
		return
	}
	b := previous.successor()
	b.savedText = nil
	b.compared = disk.Stamp{}
	b.lastSave = disk.StampAt(b.Path)
	// Neovim says so too when it has written a copy, and the user may have typed during a slow save.
	if b.matchesDisk() {
		b.markSaved(b.lastSave)
	}
	d.replace(path, b)
}

// Close records that the editor has closed the document.
func (o *Overlay) Close(path string) { o.documents.Load().replace(path, nil) }

// IsOpen reports whether the file at a real path is known to have a buffer.
func (o *Overlay) IsOpen(resolved string) bool { return o.documents.Load().find(resolved) != nil }

// Unsaved returns the buffers in some folders whose text is not on disk, by real path.
func (o *Overlay) Unsaved(folders []string) map[string]*Buffer {
	d := o.documents.Load()
	if d.poller != nil {
		o.pollAll(d)
	}
	found := map[string]*Buffer{}
	for _, b := range d.all() {
		if b.untouched() || !paths.InAny(folders, b.Path) {
			continue
		}
		if onDisk, _ := diskText(b.Path); !text.Same(onDisk, b.Text()) {
			found[b.Path] = b
		}
	}
	return found
}

// Saves returns the stamp of the last save of each open file that the editor has saved, by real path.
func (o *Overlay) Saves() map[string]disk.Stamp {
	saves := map[string]disk.Stamp{}
	for _, b := range o.documents.Load().all() {
		if !b.lastSave.IsZero() {
			saves[b.Path] = b.lastSave
		}
	}
	return saves
}
