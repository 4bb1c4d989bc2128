// Package files owns a run's use of files: the boundary, which files are secret, reading,
// searching and changing them, and what the agent has seen of each.
//
// A [Tree] checks its [Boundary] whenever a file is opened, and then goes through the editor's
// buffers, so that it never sees or writes another text than the user does.
package files

import (
	"agentd/workspace/buffers"
)

// A Tree is the files of a checkout, as one run may use them. Its methods take paths that are
// absolute or relative to the root, and are safe for concurrent use. Their errors are written
// for the model.
type Tree struct {
	Boundary
	watcher  *Watcher
	seen     *sightings
	recorder Recorder
}

// NewTree returns a tree that looks at nothing yet. seen is what the session has seen so far: see
// [Tree.Seen]. The caller must close the tree.
func NewTree(scope Scope, overlay *buffers.Overlay, watcher *Watcher, seen map[string]string) *Tree {
	return &Tree{
		Boundary: newBoundary(scope, overlay),
		watcher:  watcher,
		seen:     newSightings(watcher, scope.Root, seen),
	}
}

// SetRecorder says who hears of the tree's changes. It must be called before the tree is changed or copied.
func (t *Tree) SetRecorder(recorder Recorder) { t.recorder = recorder }

// Close releases the tree.
func (t *Tree) Close() { t.seen.unsubscribe() }

// WithSecrets returns the same tree, but with leave to open secret files. It is
// for the one call that the user has said yes to.
func (t *Tree) WithSecrets() *Tree {
	permitted := *t
	permitted.allowsSecrets = true
	return &permitted
}

// Overlay returns the buffers and the disk beneath the tree, which know no boundary.
func (t *Tree) Overlay() *buffers.Overlay { return t.overlay }

// Load checks a path against the boundary, and looks at the file. For an access that is to a
// link itself, so is the result.
func (t *Tree) Load(path string, access Access) (*buffers.File, error) {
	target, err := t.Locate(path, access)
	if err != nil {
		return nil, err
	}
	load := t.overlay.LoadEntry
	if access.followsLink() {
		load = t.overlay.Load
	}
	file, err := load(target)
	if err != nil {
		return nil, err
	}
	file.Missing = t.withNearby(target, file.Missing)
	return file, nil
}

func (t *Tree) unsaved() map[string]*buffers.Buffer { return t.overlay.Unsaved(t.Folders()) }
