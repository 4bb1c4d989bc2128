// Package buffers owns the editor's open documents, and lays them over the disk.
//
// An [Overlay] gives each file as the user sees it, and makes a change where the user would: in
// the editor if the file is open there, else on disk. The [Editor] is all that it knows of a door.
// It checks no boundary, which is for package files to do first.
package buffers

import (
	"context"
	"errors"
	"sync/atomic"

	"agentd/internal/fault"
	"agentd/workspace/internal/disk"
)

// An Editor changes open buffers on request. It reports their text to [Overlay.Update], unless
// it is a [PolledEditor].
type Editor interface {
	// Edit asks for a change of a buffer. A nil error is no proof that it was made; the buffer's
	// next text is. An editor that is closing returns [ErrEditorGone].
	Edit(ctx context.Context, edit Edit) (Receipt, error)

	// Delete asks the editor to delete the file of an open buffer. It returns
	// [errors.ErrUnsupported] if the editor cannot.
	Delete(ctx context.Context, path string) error
}

// An Edit takes a buffer from one text to another.
type Edit struct {
	Path          string // the editor's
	Version       int32  // of Before
	Before, After string

	// Exact is set if the edit takes a change back, in a buffer that agrees with the disk. An editor
	// that saves it must not reformat it, or the user would not get their text back.
	Exact bool
}

// A Receipt says what an editor has done about an edit, beyond applying it.
type Receipt struct {
	Saved     int32 // the version that it has saved, if the user typed nothing on the way there; else 0
	WriteFile bool  // it has left an exact edit to be made on disk, and will reload the file
}

// ErrEditorGone is an [Editor]'s answer once it is closing. [Overlay.Detach] must follow.
var ErrEditorGone = errors.New("the editor has closed")

// An Overlay is one workspace's files, with an editor's buffers over the disk. It is safe for
// concurrent use.
type Overlay struct {
	folders func() []string
	changed func(path string)

	// documents is replaced when a run that has outlived its editor gets another.
	documents atomic.Pointer[documents]

	// changeLock keeps two runs from interleaving the reading and the writing of one file. It is
	// a channel so that a wait can be cancelled.
	changeLock chan struct{}
}

// NewOverlay returns an overlay without buffers. The editor may be nil if none is ever opened.
// changed gets the real path of each buffer that opens, changes or closes, and must not block.
// The caller must release the overlay.
func NewOverlay(editor Editor, folders func() []string, changed func(path string)) *Overlay {
	o := &Overlay{folders: folders, changed: changed, changeLock: make(chan struct{}, 1)}
	o.use(newDocuments(editor))
	return o
}

func (o *Overlay) use(d *documents) {
	d.addOverlay(o)
	o.documents.Store(d)
}

// Attach has an overlay that was detached use the editor and the buffers of
// another. Its folders stay its own.
func (o *Overlay) Attach(other *Overlay) {
	o.Release()
	o.use(other.documents.Load())
}

// Release stops the calls of changed.
func (o *Overlay) Release() { o.documents.Load().removeOverlay(o) }

// HasEditor reports whether there is an editor, or has been one.
func (o *Overlay) HasEditor() bool { return o.documents.Load().editor != nil }

// Transact calls change, with no other change going on, until it wins the race against whoever
// else is working in the named file. change loads the file, and loses with [disk.ErrRaced].
func (o *Overlay) Transact(ctx context.Context, name string, change func() error) error {
	select {
	case o.changeLock <- struct{}{}:
		defer func() { <-o.changeLock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	const attempts = 8
	for range attempts {
		if err := change(); !errors.Is(err, disk.ErrRaced) {
			return err
		}
	}
	return fault.New(fault.Stale, "%s keeps changing, so nothing was written. Someone is working in it: try again later", name)
}
