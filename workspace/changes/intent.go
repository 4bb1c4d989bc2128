package changes

import (
	"os"
	"path/filepath"
	"time"

	"agentd/workspace/internal/disk"
)

// maxIntents bounds what one command adds to the log, and the time that this costs it.
const maxIntents = 1000

// intend announces a change that is about to be made, once the store has what undo would need.
func (j *Journal) intend(d Delta) {
	if j.options.Intend != nil {
		d.Reviewed = j.options.Review != nil // as it is to be
		j.options.Intend(d)
	}
}

// Settle works out what came of a change that was announced at some time, if a crash
// kept anyone from seeing. It reports false if nothing did.
func (j *Journal) Settle(d Delta, announced time.Time) (Delta, bool) {
	const moment = 2 * time.Second // what was written later may be the user's
	target := j.targetOf(d)
	wasForReview := d.Reviewed
	d.Reviewed = false
	if target.Folder == "" {
		return d, false
	}
	if !d.Covered() || d.InBuffer {
		return d, true // the disk cannot tell
	}
	now, uncovered := diskSnapshot(target)
	if uncovered == "" && same(d.Before, now) {
		return d, false
	}
	if d.Guessed { // a command's, whose outcome was not known
		d.After = now
		d.Uncovered = uncovered
		if info, err := os.Lstat(target.Path); err == nil && !info.IsDir() && info.ModTime().After(announced.Add(moment)) {
			d.Uncovered = uncoveredCrash
		}
	}
	if !j.isWorthKeeping(d) {
		return d, false
	}
	d = j.keep(d)
	if wasForReview {
		d = j.review(d)
	}
	return d, true
}

// ClearTemporaries removes the half-written file that a crash in one of some changes may have left beside it.
func (j *Journal) ClearTemporaries(begun []Delta) {
	folders := map[string]bool{}
	for _, d := range begun {
		folders[filepath.Dir(j.pathOf(d.Path))] = true
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if disk.IsTemporary(entry.Name()) {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}
