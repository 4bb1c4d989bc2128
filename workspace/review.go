package workspace

import (
	"maps"
	"slices"
	"sync"

	"agentd/workspace/files"

	"agentd/internal/text"
	"agentd/workspace/internal/hunk"
)

// What a review holds in memory. Undo covers the rest all the same.
const (
	maxReviewedFiles = 1000
	maxReviewedSize  = 2 << 20
)

// A Review holds the agent's changes that the user has neither kept nor reverted. It
// stores each file as the agent left it, and works out from the present text what is still
// the agent's. It is safe for concurrent use.
type Review struct {
	ws      *Workspace
	changed func(path string)
	stop    func()

	mu      sync.Mutex
	files   map[string]*reviewed // by real path
	heir    *Review              // gets the changes from now on, if set
	partial map[string]bool      // the sessions that have removed or replaced something that is not under review
}

type reviewed struct {
	marks   hunk.Trail
	kept    []string  // the ids of the hunks that were kept since a revert last began
	session string    // that changed it last
	first   *snapshot // with its content, before the agent's first change; nil if it made the file
	deleted bool      // by the agent
}

// A Hunk is lines that the agent has put in place of others.
type Hunk struct {
	ID         string
	Start, End int // lines from 0, without the last; they are equal if the agent only removed some
	Removed    string
}

// NewReview returns a review for [Rules.Review]. It calls changed, which must not block,
// with the real path of a file whose hunks may have changed or moved.
func NewReview(w *Workspace, changed func(path string)) *Review {
	r := &Review{ws: w, changed: changed, files: map[string]*reviewed{}, partial: map[string]bool{}}
	r.stop = w.watcher.subscribe(func(path string, all bool) {
		if all {
			for _, file := range r.Files() {
				changed(file)
			}
		} else if r.mayHold(path) {
			changed(path)
		}
	})
	return r
}

// mayHold is asked at each keystroke, so it does not wait for a diff to end.
func (r *Review) mayHold(resolved string) bool {
	if !r.mu.TryLock() {
		return true
	}
	defer r.mu.Unlock()
	return r.files[resolved] != nil
}

// Close stops the calls of changed.
func (r *Review) Close() { r.stop() }

// PassTo hands what is under review, and all later changes, to the review of another editor.
func (r *Review) PassTo(heir *Review) {
	r.mu.Lock()
	files, partial := r.files, maps.Clone(r.partial)
	r.files, r.heir = map[string]*reviewed{}, heir
	r.mu.Unlock()
	heir.mu.Lock()
	defer heir.mu.Unlock()
	maps.Copy(heir.partial, partial)
	for resolved, f := range files {
		heir.files[resolved] = f
		heir.changed(resolved)
	}
}

// Files returns the real paths of the files that may have hunks, in order.
func (r *Review) Files() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.files))
}

// mark notes a change that a session has made, or has taken back, with nil for no file.
func (r *Review) mark(session, resolved string, before, after *snapshot, undoing bool) {
	was, wasText := reviewable(before)
	is, isText := reviewable(after)
	r.mu.Lock()
	f, heir := r.files[resolved], r.heir
	switch {
	case heir != nil:
		r.mu.Unlock()
		heir.mark(session, resolved, before, after, undoing)
		return
	case !wasText || !isText || files.IsSecret(resolved), f == nil && (undoing || len(r.files) >= maxReviewedFiles):
		if before != nil && before.Mode.IsRegular() && !undoing {
			r.partial[session] = true
		}
		r.mu.Unlock()
		return
	case f == nil:
		f = &reviewed{first: before}
	}
	marks := f.marks.Before(was)
	if undoing {
		marks = marks.Undone(is)
	} else {
		marks, f.session = marks.Changed(is), session
	}
	f.deleted = after == nil
	r.set(resolved, f, marks)
	r.mu.Unlock()
	r.ws.watcher.watch(files.Innermost(r.ws.Folders(), resolved), resolved)
	r.changed(resolved)
}

func reviewable(s *snapshot) (content string, ok bool) {
	if s == nil {
		return "", true
	}
	if s.Mode.IsRegular() && s.content != nil && len(s.content) <= maxReviewedSize {
		content, _, ok = text.Decode(s.content)
	}
	return hunk.Normal(content), ok
}

// set is called with the lock held.
func (r *Review) set(resolved string, f *reviewed, marks hunk.Marks) {
	if f.marks, r.files[resolved] = hunk.NewTrail(marks), f; len(marks.Hunks) == 0 {
		delete(r.files, resolved)
	}
}

// with calls use, with the lock held, if the file at path is under review.
func (r *Review) with(path string, use func(f *reviewed, s *state, now hunk.Marks)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.files) == 0 {
		return
	}
	resolved := realPath(path)
	f, folder := r.files[resolved], files.Innermost(r.ws.Folders(), resolved)
	if f == nil || folder == "" {
		return
	}
	s, err := r.ws.load(target{resolved: resolved, folder: folder, name: files.Below(folder, resolved)})
	switch {
	case err != nil || s.opaque != nil:
	case s.exists == f.deleted: // someone else has removed it, or brought it back
		use(f, s, hunk.Marks{})
	default:
		use(f, s, f.marks.Follow(hunk.Normal(s.text)))
	}
}

// Hunks returns those of a file's present text.
func (r *Review) Hunks(path string) (hunks []Hunk) {
	r.with(path, func(_ *reviewed, _ *state, now hunk.Marks) {
		for _, h := range now.Hunks {
			hunks = append(hunks, Hunk(h))
		}
	})
	return hunks
}

// Original returns a file's present text with every hunk reverted, if it is under review.
func (r *Review) Original(path string) (original string, ok bool) {
	r.with(path, func(f *reviewed, s *state, now hunk.Marks) {
		original, ok = f.inForm(s, now.Original()), len(now.Hunks) > 0
	})
	return original, ok
}

// Keep ends the review of the hunks that are picked.
func (r *Review) Keep(path string, picked func(Hunk) bool) {
	r.with(path, func(f *reviewed, s *state, now hunk.Marks) {
		r.set(s.resolved, f, now.Keep(func(h hunk.Hunk) bool {
			keep := picked(Hunk(h))
			if keep {
				f.kept = append(f.kept, h.ID)
			}
			return keep
		}))
	})
	r.changed(realPath(path))
}

// Recall brings changes from the journal under the view's review.
func (v *View) Recall(deltas []Delta) {
	for _, d := range deltas {
		v.review(d, false)
	}
}

// review passes a change on to the view's review, with the content that is to be had.
func (v *View) review(d Delta, undoing bool) {
	resolved := string(d.Path)
	if v.rules.Review == nil || !d.Covered() || d.Git != nil || d.InGit != "" || files.Innermost(v.ws.Folders(), resolved) == "" {
		return
	}
	if d.Ignored && !v.rules.Review.mayHold(resolved) {
		return // a build's output would bury the edits
	}
	filled := func(s *snapshot) *snapshot {
		if s == nil || !s.Mode.IsRegular() || s.Size > maxReviewedSize {
			return s
		}
		whole := *s
		if whole.content, _ = v.content(s); whole.content == nil {
			// The journal has no content of a new file, but the disk may still.
			if now, _ := (target{resolved: resolved, folder: files.Innermost(v.ws.Folders(), resolved)}).snapshot(); sameContent(now, s) {
				return now
			}
		}
		return &whole
	}
	v.rules.Review.mark(v.rules.Session, resolved, filled(d.Before), filled(d.After), undoing)
}
