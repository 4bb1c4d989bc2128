package changes

import (
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// Recall brings changes from the log under review.
func (j *Journal) Recall(deltas []Delta) {
	for _, d := range deltas {
		j.review(d, false)
	}
}

// review passes a change on to the review, with the content that is to be had.
func (j *Journal) review(d Delta, undoing bool) {
	review := j.options.Review
	if review == nil || !d.Covered() || d.Git != nil || d.InGit != "" {
		return
	}
	target := j.targetOf(d)
	if target.Folder == "" || !paths.InAny(review.folders(), target.Path) {
		return // the editor does not show a checkout at another root
	}
	if d.Ignored && !review.mayHold(target.Path) {
		return // a build's output would bury the edits
	}
	review.mark(j.options.Session, target.Path, j.withContent(target, d.Before), j.withContent(target, d.After), undoing)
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
