// Package workspace owns the folders that the user has open, and is the one door to what is in them.
//
// Each folder is a [Project]. A run works on a [Checkout] of one, which puts together the owners
// in the packages below. Each of those uses only the ones after it:
//
//	isolation the copy that an isolated session works in
//	changes   the journal: what changed, undo, review and merging
//	command   what a command may see, write and reach
//	files     the boundary, secrets, reading, searching, changing, what the agent has seen
//	buffers   the editor's open documents over the disk
//	git       finding a repository, and following and undoing what git does
//	paths     real paths, and names relative to a root
//
// # Locks
//
// A lock is taken only while holding those above it:
//
//  1. buffers.Overlay.changeLock, through one change of a file, the wait for the editor included.
//     A question to the user is never asked under it.
//  2. changes.Writers.trackersMu, while the copies for one write of a command are made.
//  3. changes.Review.filesMu, while a file under review is loaded, compared and stored. Those of two
//     reviews are never held together.
//  4. buffers.documents.buffersMu, and under it buffers.editLog.editsMu.
//
// No lock of these packages is taken under any of the following: Workspace.foldersMu,
// buffers.poller.digestsMu, files.Watcher.watchesMu, files.sightings.filesMu,
// files.fileWatch.namesMu, changes.Journal.deltasMu.
//
// Apart from all those, a files.Finder takes refreshMu before knownMu, and package command lists its own.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"agentd/internal/secret"
	"agentd/workspace/buffers"
	"agentd/workspace/changes"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// A Workspace is a set of folders, with the buffers that an editor has open.
// It is safe for concurrent use.
type Workspace struct {
	// Buffers is where a door reports its editor's documents.
	Buffers *buffers.Overlay

	watcher files.Watcher

	foldersMu sync.Mutex
	folders   []string // real paths; the slice is replaced, and never changed
}

// New returns a workspace without folders. The editor may be nil if no buffer
// is ever opened.
func New(editor buffers.Editor) *Workspace {
	w := &Workspace{}
	w.Buffers = buffers.NewOverlay(editor, w.Folders, w.watcher.Announce)
	return w
}

// Close stops watching the disk and the buffers.
func (w *Workspace) Close() {
	w.Buffers.Release()
	w.watcher.Close()
}

// AddFolder makes dir part of the workspace. It reads nothing below dir.
func (w *Workspace) AddFolder(dir string) error {
	resolved, err := realFolder(dir)
	if err != nil {
		return err
	}
	w.foldersMu.Lock()
	defer w.foldersMu.Unlock()
	if !slices.Contains(w.folders, resolved) {
		w.folders = append(slices.Clip(w.folders), resolved)
	}
	return nil
}

func realFolder(dir string) (string, error) {
	resolved := paths.Real(dir)
	info, err := os.Stat(resolved)
	if err != nil {
		return "", fmt.Errorf("cannot use %s as a workspace: %w", dir, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return "", fmt.Errorf("cannot use %s as a workspace: it is not a folder", dir)
	}
	return resolved, nil
}

// RemoveFolder takes dir out of the workspace, for runs in progress too.
func (w *Workspace) RemoveFolder(dir string) {
	resolved := paths.Real(dir)
	w.foldersMu.Lock()
	defer w.foldersMu.Unlock()
	w.folders = slices.DeleteFunc(slices.Clone(w.folders), func(folder string) bool { return folder == resolved })
}

// Folders returns the real paths of the folders, which the caller must not change.
func (w *Workspace) Folders() []string {
	w.foldersMu.Lock()
	defer w.foldersMu.Unlock()
	return w.folders
}

// FolderOf returns the innermost folder that holds path, or "".
func (w *Workspace) FolderOf(path string) string {
	return paths.Innermost(w.Folders(), paths.Real(path))
}

// Detach records that the editor has gone: see [buffers.Overlay.Detach].
func (w *Workspace) Detach(write bool) buffers.Leavings {
	return w.Buffers.Detach(write, files.IsSecret)
}

// Attach has a workspace that was detached use the editor of another: see [buffers.Overlay.Attach].
func (w *Workspace) Attach(other *Workspace) { w.Buffers.Attach(other.Buffers) }

// WatchFile calls changed soon after each change of a file: see [files.Watcher.WatchFile].
func (w *Workspace) WatchFile(path string, changed func()) (stop func()) {
	return w.watcher.WatchFile(path, changed)
}

// FindSecrets adds the secrets in the folders, and in some more, to a set: see [files.NewFinder].
func (w *Workspace) FindSecrets(set *secret.Set, env []string, more ...string) *files.Finder {
	return files.NewFinder(set, slices.Concat(w.Folders(), more), env)
}

// NewReview returns a review of the changes in the folders: see [changes.NewReview].
func (w *Workspace) NewReview(changed func(path string)) *changes.Review {
	return changes.NewReview(w.Buffers, &w.watcher, w.Folders, changed)
}
