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

func (r editRecorder) Prepare(file *buffers.File, change files.Change, mayLose bool) (made func(files.Change), err error) {
	j := r.journal
	j.options.Writers.handOver(file.Path)
	edit := Delta{Path: j.nameOf(file.Path), InBuffer: file.Buffer != nil && !change.Deleted}
	edit.Before, edit.Uncovered = currentSnapshot(file)
	if !change.Deleted {
		edit.After = snapshotWithText(file, change.After)
	}
	if j.isWorthKeeping(edit) {
		edit = j.keep(edit)
		if edit.losesContent() && !mayLose {
			return nil, files.NoCopyError{Need: j.noCopyNeed(file.Path, edit.Uncovered)}
		}
		j.intend(edit)
	}
	folders := j.newFolders(file)
	for _, folder := range folders {
		j.intend(folder)
	}
	return func(outcome files.Change) {
		// The content is taken anew, since the editor may have reformatted it.
		if edit.After != nil {
			edit.After = snapshotWithText(file, outcome.After)
		}
		if j.isWorthKeeping(edit) {
			edit = j.review(edit)
			j.keepAfter(edit)
			j.appendDeltas(append([]Delta{edit}, folders...)...)
		}
	}, nil
}

func (r editRecorder) KeepText(content string) (id string) {
	return Texts{r.journal.options.Store}.KeepText(content)
}

func (r editRecorder) Text(id string) (content string, ok bool) {
	return Texts{r.journal.options.Store}.Text(id)
}

func (r editRecorder) Permits(ctx context.Context, need permission.Need) bool {
	ask := r.journal.options.Ask
	return ask != nil && ask(ctx, "", need)
}

// newFolders returns a delta for each folder that writing a file would make.
func (j *Journal) newFolders(file *buffers.File) []Delta {
	if file.Buffer != nil || j.options.Store == nil {
		return nil // the editor makes them, when the user saves
	}
	var deltas []Delta
	for dir := filepath.Dir(file.Path); paths.Within(file.Folder, dir) && disk.StampAt(dir).IsZero(); dir = filepath.Dir(dir) {
		deltas = append(deltas, Delta{Path: j.nameOf(dir), After: &snapshot{Mode: fs.ModeDir | 0o755}})
	}
	return deltas
}
