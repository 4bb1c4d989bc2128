// Package workspace is the one door to the user's files.
//
// A [Workspace] knows the folders and the editor's open buffers. A run works
// through a [View] of it, which checks the boundary whenever a file is opened,
// prefers a buffer to the disk, and remembers what the agent has seen.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"agentd/workspace/files"
)

// A Workspace is a set of folders, with the buffers that an editor has open.
// It is safe for concurrent use.
type Workspace struct {
	editor  *seat     // nil if there is never one
	quiet   *inquirer // nil unless it is a [QuietEditor]
	desk    atomic.Pointer[desk]
	watcher watcher

	// writing serialises changes, so that two runs cannot interleave the reading
	// and the writing of one file. It is a channel so that a wait can be cancelled.
	writing chan struct{}

	mu      sync.Mutex
	folders []string // real paths
}

// An Editor changes open buffers on the workspace's behalf.
type Editor interface {
	// Edit asks for the buffer at path to go from before, its text at version, to
	// after. A nil error is no proof that it did; the buffer's next text is. An
	// editor that is closing returns [ErrEditorGone].
	Edit(ctx context.Context, path string, version int32, before, after string) error

	// Delete asks the editor to delete the file of an open buffer. It returns
	// [errors.ErrUnsupported] if the editor cannot.
	Delete(ctx context.Context, path string) error
}

// New returns a workspace without folders. The editor may be nil if no buffer
// is ever opened.
func New(editor Editor) *Workspace {
	w := &Workspace{writing: make(chan struct{}, 1)}
	w.sitAt(newDesk(editor))
	if editor != nil {
		w.editor = &seat{w}
	}
	if quiet, ok := editor.(QuietEditor); ok {
		w.quiet = &inquirer{editor: quiet, onDisk: map[string][]string{}}
	}
	return w
}

// AddFolder makes dir part of the workspace. It reads nothing below dir.
func (w *Workspace) AddFolder(dir string) error {
	resolved := realPath(dir)
	info, err := os.Stat(resolved)
	if err != nil {
		return fmt.Errorf("cannot use %s as a workspace: %w", dir, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return fmt.Errorf("cannot use %s as a workspace: it is not a folder", dir)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.folders, resolved) {
		w.folders = append(slices.Clip(w.folders), resolved)
	}
	return nil
}

// RemoveFolder takes dir out of the workspace, for runs in progress too.
func (w *Workspace) RemoveFolder(dir string) {
	resolved := realPath(dir)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders = slices.DeleteFunc(slices.Clone(w.folders), func(f string) bool { return f == resolved })
}

// Folders returns the real paths of the folders, which the caller must not change.
func (w *Workspace) Folders() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.folders
}

// FolderOf returns the innermost folder that holds path, or "".
func (w *Workspace) FolderOf(path string) string {
	return files.Innermost(w.Folders(), realPath(path))
}

// Close stops watching the disk.
func (w *Workspace) Close() {
	w.desk.Load().vacate(w)
	w.watcher.close()
}

// realPath returns the absolute path without symlinks, as far as it can be known.
func realPath(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := files.Resolve("", abs, true); err == nil {
		return resolved
	}
	return abs
}
