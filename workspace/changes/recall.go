package changes

import (
	"time"

	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// Recall brings changes from the log under review, which were made at some time where there was none.
func (j *Journal) Recall(deltas []Delta, made time.Time) {
	for _, d := range deltas {
		if !d.Reviewed {
			j.mark(d, marking{made: made})
		}
	}
}

// review passes a change on to the review, if there is one, and returns it with a note of that.
func (j *Journal) review(d Delta) Delta {
	j.mark(d, marking{made: time.Now()})
	d.Reviewed = j.options.Review != nil
	return d
}

// reviewUndoing tells the review that a change has been taken back.
func (j *Journal) reviewUndoing(d Delta) { j.mark(d, marking{made: time.Now(), undoing: true}) }

// mark fills a marking in, with the content that is to be had, and gives it to the review.
func (j *Journal) mark(d Delta, m marking) {
	review := j.options.Review
	if review == nil || !d.IsFile() {
		return
	}
	target := j.targetOf(d)
	if target.Folder == "" || !paths.InAny(review.folders(), target.Path) {
		return // the editor does not show it
	}
	if d.Ignored && !review.holds(target.Path) {
		return // a build's output would bury the edits
	}
	m.session = j.options.Session
	m.path = target.Path
	m.uncovered = !d.Covered()
	m.before = j.withContent(target, d.Before)
	m.after = j.withContent(target, d.After)
	review.mark(m)
}

// withContent returns a snapshot with its content, if it is small enough to review and that can be found.
func (j *Journal) withContent(target disk.Target, s *snapshot) *snapshot {
	if !s.isRegular() || s.Size > maxReviewedSize {
		return s
	}
	whole := s.clone()
	whole.content, _ = j.content(s)
	if whole.content != nil {
		return whole
	}
	// The store has no content of a new file, but the disk may still.
	if now, _ := diskSnapshot(target); sameContent(now, s) {
		return now
	}
	return whole
}
