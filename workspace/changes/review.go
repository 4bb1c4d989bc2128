package changes

import (
	"maps"
	"slices"
	"sync"

	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/hunk"
	"agentd/workspace/paths"
)

// A Review holds the agent's changes that the user has neither kept nor reverted. It has each
// file as the agent left it, and works out from the present text what is still the agent's. It
// belongs to an editor, and so goes by real paths. It is safe for concurrent use.
//
// What it holds is on a [Shelf], which outlasts it and which other editors share.
type Review struct {
	overlay     *buffers.Overlay
	watcher     *files.Watcher
	folders     func() []string
	changed     func(path string)
	unsubscribe func()

	// filesMu guards the rest. It is held while a file is loaded, which can call a watcher's
	// subscribers, so the review's own subscriber must never wait for it.
	filesMu sync.Mutex
	shelf   Shelf
	listed  bool                     // the shelf has been read
	files   map[string]*reviewedFile // by real path
	loaded  int                      // counts those that have been given their texts since these were last dropped
	heir    *Review                  // gets the changes from now on, if set
}

// A Hunk is lines that the agent has put in place of others.
type Hunk struct {
	ID         string
	Start, End int // lines from 0, without the last; they are equal if the agent only removed some
	Removed    string
	Partial    bool // others have changed some of its lines, which are no longer in it
}

// NewReview returns a review of the files in some folders, for [Options.Review]. It calls changed,
// which must not block, with the real path of a file whose hunks may have changed or moved.
// It holds nothing until it has a shelf.
func NewReview(overlay *buffers.Overlay, watcher *files.Watcher, folders func() []string, changed func(path string)) *Review {
	r := &Review{overlay: overlay, watcher: watcher, folders: folders, changed: changed, files: map[string]*reviewedFile{}}
	r.unsubscribe = watcher.Subscribe(r.hear)
	return r
}

func (r *Review) hear(path string, anything bool) {
	// Only the watcher's own goroutine says anything, and that holds no lock.
	if anything {
		for _, file := range r.Files() {
			r.changed(file)
		}
	} else if r.mayHold(path) {
		r.changed(path)
	}
}

// mayHold is asked at each keystroke, so it does not wait for a diff to end.
func (r *Review) mayHold(resolved string) bool {
	if !r.filesMu.TryLock() {
		return true
	}
	defer r.filesMu.Unlock()
	return r.files[resolved] != nil
}

func (r *Review) holds(resolved string) bool {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	return r.files[resolved] != nil
}

// Close stops the calls of changed.
func (r *Review) Close() { r.unsubscribe() }

// PassTo hands all later changes to the review of another editor.
func (r *Review) PassTo(heir *Review) {
	r.filesMu.Lock()
	r.heir = heir
	r.filesMu.Unlock()
	heir.Refresh()
}

// Files returns the real paths of the files that may have hunks, in order.
func (r *Review) Files() []string {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	r.listOnceLocked()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.files)), func(path string) bool { return len(r.files[path].Hunks) == 0 })
}

// withFile calls use, with filesMu held, if the file at path is under review.
func (r *Review) withFile(path string, use func(f *reviewedFile, file *buffers.File, marks hunk.Marks)) {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	r.listOnceLocked()
	if len(r.files) == 0 {
		return
	}
	resolved := paths.Real(path)
	f := r.files[resolved]
	folder := paths.Innermost(r.folders(), resolved)
	if f == nil || len(f.Hunks) == 0 || folder == "" || !r.loadTextsLocked(f) {
		return
	}
	file, err := r.overlay.Load(disk.Target{Name: paths.Below(folder, resolved), Path: resolved, Folder: folder})
	if err != nil || file.NoText != nil {
		return
	}
	if isOpen := file.Buffer != nil; isOpen != f.wasOpen {
		f.wasOpen = isOpen
		f.trail.Restart()
	}
	switch {
	case file.Exists == f.Deleted: // someone else has removed it, or brought it back
		use(f, file, hunk.Marks{})
	case file.Buffer != nil && text.Same(file.Buffer.Text(), file.Text):
		use(f, file, f.trail.Follow(hunk.Normal(file.Text)))
	default:
		use(f, file, f.trail.Glance(hunk.Normal(file.Text)))
	}
}

// Hunks returns those of a file's present text.
func (r *Review) Hunks(path string) (hunks []Hunk) {
	r.withFile(path, func(f *reviewedFile, file *buffers.File, marks hunk.Marks) {
		for _, h := range marks.Hunks {
			hunks = append(hunks, Hunk(h))
		}
		if len(hunks) == 0 && f.isOld() {
			r.forgetLocked(file.Path)
		}
	})
	return hunks
}

// Restart has a file's hunks worked out anew, for a text that does not follow from its last one.
func (r *Review) Restart(path string) {
	r.withFile(path, func(f *reviewedFile, _ *buffers.File, _ hunk.Marks) { f.trail.Restart() })
	r.changed(paths.Real(path))
}

// Original returns a file's present text with every hunk reverted, if it is under review.
func (r *Review) Original(path string) (original string, ok bool) {
	r.withFile(path, func(f *reviewedFile, file *buffers.File, marks hunk.Marks) {
		original = f.withEndings(file, marks.Original())
		ok = len(marks.Hunks) > 0
	})
	return original, ok
}

// Keep ends the review of the hunks that are picked.
func (r *Review) Keep(path string, picked func(Hunk) bool) {
	r.withFile(path, func(f *reviewedFile, file *buffers.File, marks hunk.Marks) {
		rest := marks.Keep(func(h hunk.Hunk) bool {
			keep := picked(Hunk(h))
			if keep {
				f.keptIDs = append(f.keptIDs, h.ID)
			}
			return keep
		})
		r.setLocked(file.Path, f, rest)
	})
	r.changed(paths.Real(path))
}

// Unmarked returns, in order, the real paths of the files that some sessions have changed in a way
// that no hunk shows, such as binary ones.
func (r *Review) Unmarked(sessions []string) []string {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	var found []string
	for path, f := range r.files {
		if f.Unmarked && slices.Contains(sessions, f.Session) {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return found
}

// KeepUnmarked ends the review of the files that have only such changes.
func (r *Review) KeepUnmarked() {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	for path, f := range r.files {
		if len(f.Hunks) == 0 {
			r.forgetLocked(path)
		}
	}
}
