package buffers

import (
	"maps"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/internal/disk"
)

// An Orphan is what the agent changed in a buffer that the editor never saved.
type Orphan struct {
	Path    string
	Diff    string // empty for a file of secrets
	Written bool   // the change is on disk now
}

// Detach records that the editor has gone: from now on files are read and written
// on disk. It returns the agent's changes that were only in buffers, and with write
// it makes them on disk where it can. The user's own unsaved typing is never written.
func (o *Overlay) Detach(write bool, isSecret func(path string) bool) []Orphan {
	d := o.documents.Load()
	d.buffersMu.Lock()
	d.editorGone = true
	open := slices.Collect(maps.Values(d.open))
	justClosed := slices.Collect(maps.Values(d.justClosed))
	d.buffersMu.Unlock()

	// The buffers stay meanwhile, so that a run reads its own edits and makes no new one.
	var orphans []Orphan
	for _, b := range slices.Concat(open, justClosed) {
		if orphan, ok := b.orphan(write, isSecret); ok {
			orphans = append(orphans, orphan)
		}
	}

	d.buffersMu.Lock()
	clear(d.open)
	d.buffersMu.Unlock()
	for _, b := range open {
		d.retire(b, nil)
	}
	slices.SortFunc(orphans, func(a, b Orphan) int { return strings.Compare(a.Path, b.Path) })
	return orphans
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

// withoutEdits returns the user's part of a text. An edit that never arrived, or that the user
// has undone, drops out here. If the two cannot be told apart, it is the text before all edits.
func withoutEdits(content string, edits []*loggedEdit) (usersText string, separable bool) {
	for _, edit := range slices.Backward(edits) {
		content, separable = text.Merge(edit.after, content, edit.before)
		if !separable {
			return edits[0].before, false
		}
	}
	return content, true
}

// carryOver makes the change from before to after in the disk's text.
func carryOver(before, after, onDisk string) (merged string, fits bool) {
	if text.Same(before, onDisk) {
		return text.KeepEndings(onDisk, after), true
	}
	return text.Merge(before, onDisk, after)
}
