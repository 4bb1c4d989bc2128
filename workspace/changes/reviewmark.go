package changes

import (
	"time"

	"agentd/internal/text"
	"agentd/workspace/files"
	"agentd/workspace/internal/hunk"
	"agentd/workspace/paths"
)

// maxReviewedSize is that of the largest file that has hunks. Undo covers the rest all the same.
const maxReviewedSize = 2 << 20

// A marking is a change that a session has made, or has taken back.
type marking struct {
	session       string
	path          string    // real
	before, after *snapshot // with their content, if that is to be had
	made          time.Time
	uncovered     bool // undo does not cover it, so it has no snapshots
	undoing       bool
}

// mark brings a change under review.
func (r *Review) mark(m marking) {
	r.filesMu.Lock()
	heir := r.heir
	if heir == nil {
		r.markLocked(m)
	}
	r.filesMu.Unlock()
	if heir != nil {
		heir.mark(m)
		return
	}
	r.watch(m.path)
}

// watch has the editor told of a file's hunks, now and whenever the file changes.
func (r *Review) watch(resolved string) {
	r.watcher.Watch(paths.Innermost(r.folders(), resolved), resolved)
	r.changed(resolved)
}

func (r *Review) markLocked(m marking) {
	f := r.rereadLocked(m.path)
	isFirst := f == nil || !r.loadTextsLocked(f)
	switch {
	case isFirst && m.undoing:
		return
	case isFirst:
		f = &reviewedFile{shelved: shelved{Original: m.before}, hasTexts: true}
	case f.Changed.After(m.made):
		return // it is recalled from the log, and the file has moved on since
	case f.Unmarked && !m.uncovered && same(f.Original, m.after):
		r.forgetLocked(m.path)
		return
	}
	if !m.undoing {
		f.Session = m.session
		f.Changed = m.made
	}

	was, wasText := reviewableText(m.before)
	is, isText := reviewableText(m.after)
	if !wasText || !isText || m.uncovered || files.IsSecret(m.path) {
		f.Unmarked = true
		f.Replaced = f.Replaced || f.Original.isRegular() || m.uncovered
		r.setLocked(m.path, f, f.trail.First())
		return
	}
	marks := f.trail.Before(was)
	if m.undoing {
		marks = marks.Undone(is)
	} else {
		marks = marks.Changed(is)
	}
	f.Deleted = m.after == nil
	if cameOrWent := f.Deleted != (f.Original == nil); cameOrWent && is == "" && len(marks.Hunks) == 0 {
		marks = marks.WithEmptyHunk()
	}
	hasNewMode := m.before != nil && m.after != nil && m.before.Mode != m.after.Mode
	hasOnlyNewEndings := isFirst && len(marks.Hunks) == 0
	f.Unmarked = f.Unmarked || hasNewMode || hasOnlyNewEndings
	r.setLocked(m.path, f, marks)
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
