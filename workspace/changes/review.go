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

// What a review holds in memory. Undo covers the rest all the same.
const (
	maxReviewedFiles = 1000
	maxReviewedSize  = 2 << 20
)

// A Review holds the agent's changes that the user has neither kept nor reverted. It
// stores each file as the agent left it, and works out from the present text what is still
// the agent's. It belongs to an editor, and so goes by real paths. It is safe for concurrent use.
type Review struct {
	overlay     *buffers.Overlay
	watcher     *files.Watcher
	folders     func() []string
	changed     func(path string)
	unsubscribe func()

	// filesMu guards the rest. It is held while a file is loaded, which can call a watcher's
	// subscribers, so the review's own subscriber must never wait for it.
	filesMu sync.Mutex
	files   map[string]*reviewedFile // by real path
	heir    *Review                  // gets the changes from now on, if set
	partial map[string]bool          // the sessions that have removed or replaced something that is not under review
}

type reviewedFile struct {
	marks    hunk.Trail
	keptIDs  []string  // of the hunks that were kept since a revert last began
	session  string    // that changed it last
	original *snapshot // with its content, before the agent's first change; nil if it made the file
	deleted  bool      // by the agent
}

// A Hunk is lines that the agent has put in place of others.
type Hunk struct {
	ID         string
	Start, End int // lines from 0, without the last; they are equal if the agent only removed some
	Removed    string
}

// NewReview returns a review of the files in some folders, for [Options.Review]. It calls changed,
// which must not block, with the real path of a file whose hunks may have changed or moved.
func NewReview(overlay *buffers.Overlay, watcher *files.Watcher, folders func() []string, changed func(path string)) *Review {
	r := &Review{
		overlay: overlay, watcher: watcher, folders: folders, changed: changed,
		files: map[string]*reviewedFile{}, partial: map[string]bool{},
	}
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

// Close stops the calls of changed.
func (r *Review) Close() { r.unsubscribe() }

// PassTo hands what is under review, and all later changes, to the review of another editor.
func (r *Review) PassTo(heir *Review) {
	r.filesMu.Lock()
	reviewed := r.files
	partial := maps.Clone(r.partial)
	r.files = map[string]*reviewedFile{}
	r.heir = heir
	r.filesMu.Unlock()

	heir.filesMu.Lock()
	defer heir.filesMu.Unlock()
	maps.Copy(heir.partial, partial)
	for resolved, f := range reviewed {
		heir.files[resolved] = f
		heir.changed(resolved)
	}
}

// Files returns the real paths of the files that may have hunks, in order.
func (r *Review) Files() []string {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	return slices.Sorted(maps.Keys(r.files))
}

// mark notes a change that a session has made, or has taken back.
func (r *Review) mark(session, resolved string, before, after *snapshot, undoing bool) {
	was, wasText := reviewableText(before)
	is, isText := reviewableText(after)
	reviewable := wasText && isText && !files.IsSecret(resolved)

	r.filesMu.Lock()
	if heir := r.heir; heir != nil {
		r.filesMu.Unlock()
		heir.mark(session, resolved, before, after, undoing)
		return
	}
	f := r.files[resolved]
	if f == nil && !undoing && len(r.files) < maxReviewedFiles {
		f = &reviewedFile{original: before}
	}
	if f == nil || !reviewable {
		if before.isRegular() && !undoing {
			r.partial[session] = true
		}
		r.filesMu.Unlock()
		return
	}
	marks := f.marks.Before(was)
	if undoing {
		marks = marks.Undone(is)
	} else {
		marks = marks.Changed(is)
		f.session = session
	}
	f.deleted = after == nil
	r.setLocked(resolved, f, marks)
	r.filesMu.Unlock()

	r.watcher.Watch(paths.Innermost(r.folders(), resolved), resolved)
	r.changed(resolved)
}

// reviewableText returns a snapshot's text in the normal form. No file counts as an empty one.
func reviewableText(s *snapshot) (content string, ok bool) {
	if s == nil {
		return "", true
	}
	if s.Mode.IsRegular() && s.content != nil && len(s.content) <= maxReviewedSize {
		content, _, ok = text.Decode(s.content)
	}
	return hunk.Normal(content), ok
}

// setLocked ends the review of a file that has no hunks left.
func (r *Review) setLocked(resolved string, f *reviewedFile, marks hunk.Marks) {
	f.marks = hunk.NewTrail(marks)
	if len(marks.Hunks) == 0 {
		delete(r.files, resolved)
	} else {
		r.files[resolved] = f
	}
}

// withFile calls use, with filesMu held, if the file at path is under review.
func (r *Review) withFile(path string, use func(f *reviewedFile, file *buffers.File, marks hunk.Marks)) {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	if len(r.files) == 0 {
		return
	}
	resolved := paths.Real(path)
	f := r.files[resolved]
	folder := paths.Innermost(r.folders(), resolved)
	if f == nil || folder == "" {
		return
	}
	file, err := r.overlay.Load(disk.Target{Name: paths.Below(folder, resolved), Path: resolved, Folder: folder})
	if err != nil || file.NoText != nil {
		return
	}
	if file.Exists == f.deleted { // someone else has removed it, or brought it back
		use(f, file, hunk.Marks{})
		return
	}
	use(f, file, f.marks.Follow(hunk.Normal(file.Text)))
}

// Hunks returns those of a file's present text.
func (r *Review) Hunks(path string) (hunks []Hunk) {
	r.withFile(path, func(_ *reviewedFile, _ *buffers.File, marks hunk.Marks) {
		for _, h := range marks.Hunks {
			hunks = append(hunks, Hunk(h))
		}
	})
	return hunks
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
