package buffers

import (
	"maps"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// An Orphan is what the agent changed in a buffer that the editor never saved.
type Orphan struct {
	Path    string
	Diff    string // empty for a file of secrets
	Written bool   // the change is on disk now
}

// Leavings are what an editor had not saved when it went.
type Leavings struct {
	Orphans []Orphan

	// Bases has the text on disk beneath each unsaved buffer, by real path: see [Overlay.CatchUp].
	Bases map[string]string
}

// Detach records that the editor has gone: from now on files are read and written
// on disk. With write, it makes the agent's changes that were only in buffers
// on disk, where it can. The user's own unsaved typing is never written.
func (o *Overlay) Detach(write bool, isSecret func(path string) bool) Leavings {
	d := o.documents.Load()
	d.buffersMu.Lock()
	d.editorGone = true
	open := slices.Collect(maps.Values(d.open))
	justClosed := slices.Collect(maps.Values(d.justClosed))
	d.buffersMu.Unlock()

	// The buffers stay meanwhile, so that a run reads its own edits and makes no new one.
	var orphans []Orphan
	bases := map[string]string{}
	for _, b := range slices.Concat(open, justClosed) {
		if orphan, ok := b.orphan(write, isSecret); ok {
			orphans = append(orphans, orphan)
		}
		if onDisk, isText := diskText(b.Path); isText && !b.untouched() && paths.InAny(o.folders(), b.Path) {
			bases[b.Path] = onDisk
		}
	}

	d.buffersMu.Lock()
	clear(d.open)
	d.buffersMu.Unlock()
	for _, b := range open {
		d.retire(b, nil)
	}
	slices.SortFunc(orphans, func(a, b Orphan) int { return strings.Compare(a.Path, b.Path) })
	return Leavings{Orphans: orphans, Bases: bases}
}

// orphan reports false if the buffer holds nothing of the agent's that the disk lacks.
func (b *Buffer) orphan(write bool, isSecret func(path string) bool) (Orphan, bool) {
	edits := b.edits.all()
	if len(edits) == 0 || b.untouched() {
		return Orphan{}, false
	}
	target := edits[0].target
	data, info, readErr := target.Read()
	onDisk, encoding, isText := text.Decode(data)

	usersText, separable := withoutEdits(b.Text(), edits)
	merged, fits := carryOver(usersText, b.Text(), onDisk)
	if usersText == b.Text() || fits && text.Same(merged, onDisk) || text.Same(b.Text(), onDisk) {
		return Orphan{}, false
	}
	orphan := Orphan{Path: b.Path}
	if !isSecret(b.Path) {
		orphan.Diff = text.Unified(target.Name, usersText, b.Text())
	}
	unreadable := readErr != nil && info != nil
	if !write || !separable || !fits || !isText || unreadable {
		return orphan, true
	}
	data, err := encoding.Encode(merged)
	if err == nil {
		err = target.Write(data, info, disk.KeepMode)
	}
	orphan.Written = err == nil
	return orphan, true
}
