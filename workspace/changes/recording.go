package changes

import (
	"context"
	"io/fs"
	"os"

	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/internal/disk"
)

// A Recording works out what one command changes: by watching its writes where the system
// allows that, and else by comparing the files before and after.
type Recording struct {
	// Observer is for [command.Confinement.Start]. It is nil if the writes are not watched.
	Observer sandbox.Observer

	journal *Journal
	finish  func() []Delta
	ignored uint64 // see [Journal.stampIgnored]; 0 unless the files are compared
}

func noDeltas() []Delta { return nil }

// Record begins a recording, just before a command starts. It is ended by [Recording.Finish].
func (j *Journal) Record(ctx context.Context, c *command.Confinement) *Recording {
	switch {
	case c.Watched():
		tracker := newTracker(j, c, j.intend)
		return &Recording{journal: j, Observer: tracker, finish: tracker.finish}
	case c.ReadOnly():
		return &Recording{journal: j, finish: noDeltas}
	}
	return &Recording{journal: j, finish: j.newScan(ctx).finish, ignored: j.stampIgnored()}
}

// RecordBackground is like Record for a process that outlasts its call. It is ended by
// [Recording.FinishBackground].
func (j *Journal) RecordBackground(c *command.Confinement) *Recording {
	switch {
	case c.Watched():
		// An intent belongs to the call that is running, so there are none.
		tracker := newTracker(j, c, func(Delta) {})
		return &Recording{journal: j, Observer: tracker, finish: tracker.finish}
	case c.ReadOnly():
		return &Recording{journal: j, finish: noDeltas}
	}
	// To compare would take all that anyone did meanwhile for its work.
	unseen := Delta{Path: j.nameOf(j.files.Root()), Uncovered: uncoveredUnseen}
	return &Recording{journal: j, finish: func() []Delta { return []Delta{unseen} }}
}

// Finish adds what the ended command has changed to the journal.
func (r *Recording) Finish() {
	for _, d := range r.finish() {
		r.journal.acknowledge(d)
		r.journal.record(d)
	}
}

// Unrecorded returns a digest of what has changed in ignored files with no delta to say so, or 0.
func (r *Recording) Unrecorded() uint64 {
	if r.ignored == 0 {
		return 0
	}
	return r.ignored ^ r.journal.stampIgnored()
}

// FinishBackground returns what the ended process has changed since [Writers.Collect] last looked. It
// is not added to the journal, whose deltas are those of the call that is running.
func (r *Recording) FinishBackground() []Delta {
	j := r.journal
	own := r.finish()
	deltas := j.options.Writers.take()
	for _, d := range own {
		if j.isWorthKeeping(d) {
			deltas = append(deltas, j.review(j.keep(d)))
		}
	}
	return deltas
}

// acknowledge counts a command's change to a file as the agent's own, and not as someone else's.
func (j *Journal) acknowledge(d Delta) {
	path := j.pathOf(d.Path)
	if j.files.LastSeen(path) == "" || d.Uncovered == uncoveredUserSaved {
		return
	}
	digest := ""
	if d.Covered() && d.Before.isRegular() {
		data, _ := j.content(d.Before)
		before, _, _ := text.Decode(data)
		digest = buffers.Digest(before)
	}
	j.files.Acknowledge(path, digest)
}

// Chmod sets a file's mode on a command's behalf, if it can, and records that.
func (j *Journal) Chmod(target disk.Target, mode fs.FileMode) {
	before, _ := diskSnapshot(target)
	err := target.InRoot(func(root *os.Root, name string) error { return root.Chmod(name, mode) })
	if err != nil {
		return
	}
	after, uncovered := diskSnapshot(target)
	j.record(Delta{Path: j.nameOf(target.Path), Before: before, After: after, Uncovered: uncovered})
}

// spareRemains keeps undo from removing the files that a command made. It is for a command that
// lost one which cannot be put back: that may have been compressed or moved into them.
func spareRemains(deltas []Delta) {
	for i, d := range deltas {
		if d.InGit == "" && d.Before == nil && d.After.isRegular() {
			deltas[i].uncover(uncoveredMoved)
		}
	}
}
