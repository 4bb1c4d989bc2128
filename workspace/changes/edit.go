package changes

import (
	"context"
	"io/fs"
	"path/filepath"

	"agentd/internal/permission"
	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// An editRecorder is a journal as a [files.Recorder], for the changes that tools make.
type editRecorder struct{ journal *Journal }

func (r editRecorder) Prepare(file *buffers.File, change files.Change, mayLose bool) (made func(), err error) {
	j := r.journal
	edit := Delta{Path: j.nameOf(file.Path), InBuffer: file.Buffer != nil && !change.Deleted}
	edit.Before, edit.Uncovered = currentSnapshot(file)
	if !change.Deleted {
		edit.After = snapshotWithText(file, change.After)
	}
	// The review needs the content, which the store is about to take.
	reviewed := edit
	reviewed.Before = edit.Before.clone()
	reviewed.After = edit.After.clone()

	var deltas []Delta
	for _, d := range append([]Delta{edit}, j.newFolders(file)...) {
		if !j.isWorthKeeping(d) {
			continue
		}
		d = j.keep(d)
		if d.losesContent() && !mayLose {
			return nil, files.NoCopyError{Need: j.noCopyNeed(file.Path, d.Uncovered)}
		}
		deltas = append(deltas, d)
		j.intend(d)
	}
	return func() {
		j.appendDeltas(deltas...)
		j.review(reviewed, false)
	}, nil
}

func (r editRecorder) Permits(ctx context.Context, need permission.Need) bool {
	ask := r.journal.options.Ask
	return ask != nil && ask(ctx, "", need)
}

// newFolders returns a delta for each folder that writing a file would make.
func (j *Journal) newFolders(file *buffers.File) []Delta {
	if file.Buffer != nil {
		return nil // the editor makes them, when the user saves
	}
	var deltas []Delta
	for dir := filepath.Dir(file.Path); paths.Within(file.Folder, dir) && disk.StampAt(dir).IsZero(); dir = filepath.Dir(dir) {
		deltas = append(deltas, Delta{Path: j.nameOf(dir), After: &snapshot{Mode: fs.ModeDir | 0o755}})
	}
	return deltas
}
