package changes

import (
	"context"
	"maps"

	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
)

// A Mark is how the files that git does not ignore stood at one moment, whoever wrote them.
type Mark struct {
	stamps  map[string]disk.Stamp // by real path
	unsaved map[string]string     // the digests of the editor's text, where it is not on disk
}

// Mark returns the present one. It looks at each file, but reads none.
func (j *Journal) Mark(ctx context.Context) Mark {
	m := Mark{stamps: j.stamps(ctx, files.IsRebuiltFolder), unsaved: map[string]string{}}
	maps.DeleteFunc(m.stamps, func(_ string, stamp disk.Stamp) bool { return stamp.Mode.IsDir() })
	for resolved, buffer := range j.files.Overlay().Unsaved(j.files.Folders()) {
		m.unsaved[resolved] = buffers.Digest(buffer.Text())
	}
	return m
}

// Equal reports whether nothing has changed between two marks.
func (m Mark) Equal(other Mark) bool {
	return maps.Equal(m.stamps, other.stamps) && maps.Equal(m.unsaved, other.unsaved)
}

// Amend brings a mark up to date with some deltas.
func (j *Journal) Amend(m Mark, deltas []Delta) {
	for _, d := range deltas {
		if !d.IsFile() || d.Ignored || m.stamps == nil {
			continue
		}
		path := j.pathOf(d.Path)
		m.stamps[path] = disk.StampAt(path)
		if m.stamps[path].IsZero() {
			delete(m.stamps, path)
		}
	}
}
