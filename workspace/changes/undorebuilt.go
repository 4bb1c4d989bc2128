package changes

import (
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A period is when a command ran.
type period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// removeRebuilt takes away a whole folder such as node_modules, unless git tracks a file of it by now. No
// copy is kept of what commands wrote there, but one is of each file that someone else has written since.
func (r *reversal) removeRebuilt(target disk.Target) error {
	if !paths.Exists(target.Path) {
		return nil
	}
	theirs, areMany := r.writtenByOthers()
	if areMany || len(r.journal.trackedIn(target.Path)) > 0 {
		return errConflict
	}
	for _, path := range theirs {
		folder, err := r.journal.rescueFromDisk(disk.Target{Name: r.journal.files.NameOf(path), Path: path, Folder: target.Path})
		if err != nil {
			return err
		}
		r.Rescued = folder
		r.Theirs++
	}
	if err := r.course.note(Delta{Path: r.journal.nameOf(r.path), Uncovered: uncoveredRebuilt}); err != nil {
		return err
	}
	r.Outcome = Removed
	return files.RemoveAll(target.Path)
}

// writtenByOthers returns the files of a rebuilt folder that were last written while none of its commands ran.
func (r *reversal) writtenByOthers() (found []string, areMany bool) {
	const (
		mostFiles = 5000
		mostBytes = 256 << 20
		lag       = 20 * time.Millisecond // of the clock that stamps files
	)
	if slices.ContainsFunc(r.history, func(d Delta) bool { return d.During == nil }) {
		return nil, false
	}
	var size int64
	_ = filepath.WalkDir(r.path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) == ".pyc" {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return nil
		}
		written := info.ModTime()
		isWithin := func(d Delta) bool { return written.After(d.During.From.Add(-lag)) && !written.After(d.During.To) }
		// An installer may keep the times that the files had in their package.
		if written.After(r.history[0].During.To) && !slices.ContainsFunc(r.history, isWithin) {
			found = append(found, path)
			size += info.Size()
		}
		return nil
	})
	return found, len(found) > mostFiles || size > mostBytes
}
