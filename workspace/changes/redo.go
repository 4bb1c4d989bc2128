package changes

import (
	"context"

	"agentd/workspace/git"
)

// A course is what one undo does beside taking changes back.
type course struct {
	isRedo bool // what comes back is the agent's work, and so is for review

	keep func(Delta) error // if set, it gets the undo's own changes
}

// UndoReversibly is like [Journal.Undo], and gives its own changes to keep, for [Journal.Redo]. That has
// each change to a file before it is made, so that a crash loses none.
func (j *Journal) UndoReversibly(ctx context.Context, deltas []Delta, keep func(Delta) error) []Undone {
	return j.undo(ctx, &course{keep: keep}, deltas)
}

// Redo takes back the changes of an undo, and keeps whatever others have changed since.
func (j *Journal) Redo(ctx context.Context, made []Delta) []Undone {
	return j.undo(ctx, &course{isRedo: true}, made)
}

// prepare keeps what a change is about to replace.
func (c *course) prepare(j *Journal, d Delta) error {
	if c.keep == nil {
		return nil
	}
	d.Before = d.Before.clone()
	d.After = d.After.clone()
	return c.keep(j.keep(d))
}

func (c *course) note(d Delta) error {
	if c.keep == nil {
		return nil
	}
	return c.keep(d)
}

// watchGit reads a repository's refs, index and stash. The function that it returns notes how they have changed.
func (g *gitReversal) watchGit() (done func()) {
	if g.course.keep == nil {
		return func() {}
	}
	name := g.journal.nameOf(g.gitDir)
	watch, err := g.journal.git().WatchAll(g.gitDir)
	return func() {
		var change *git.Change
		if err == nil {
			change, err = watch.Finish(false)
		}
		// If the store has failed, the undo finds out at its own record.
		switch {
		case err != nil:
			_ = g.course.note(Delta{Path: name, Uncovered: uncoveredGit})
		case change != nil:
			_ = g.course.note(Delta{Path: name, Git: change})
		}
	}
}

// keepForRedo keeps a file or a folder of a repository that is about to be removed.
func (g *gitReversal) keepForRedo(path string) error {
	j := g.journal
	d := Delta{Path: j.nameOf(path), InGit: j.nameOf(g.gitDir)}
	d.Before, d.Uncovered = diskSnapshot(j.targetOf(d))
	return g.course.prepare(j, d)
}
