package changes

import (
	"context"

	"agentd/workspace/git"
)

// A course is what one undo does beside taking changes back.
type course struct {
	isRedo bool // what comes back is the agent's work, and so is for review

	keeps  bool
	deltas []Delta // its own changes, if it keeps those
}

// UndoReversibly is like [Journal.Undo], and also returns its own changes, for [Journal.Redo].
func (j *Journal) UndoReversibly(ctx context.Context, deltas []Delta) (results []Undone, made []Delta) {
	c := &course{keeps: true}
	results = j.undo(ctx, c, deltas)
	return results, c.deltas
}

// Redo takes back the changes of an undo, and keeps whatever others have changed since.
func (j *Journal) Redo(ctx context.Context, made []Delta) []Undone {
	return j.undo(ctx, &course{isRedo: true}, made)
}

// prepare keeps what a change is about to replace. The function that it returns notes that the change was made.
func (c *course) prepare(j *Journal, d Delta) (made func()) {
	if !c.keeps {
		return func() {}
	}
	d.Before = d.Before.clone()
	d.After = d.After.clone()
	d = j.keep(d)
	return func() { c.note(d) }
}

func (c *course) note(d Delta) {
	if c.keeps {
		c.deltas = append(c.deltas, d)
	}
}

// watchGit reads a repository's refs, index and stash. The function that it returns notes how they have changed.
func (g *gitReversal) watchGit() (done func()) {
	if !g.course.keeps {
		return func() {}
	}
	name := g.journal.nameOf(g.gitDir)
	watch, err := g.journal.git().WatchAll(g.gitDir)
	return func() {
		var change *git.Change
		if err == nil {
			change, err = watch.Finish(false)
		}
		switch {
		case err != nil:
			g.course.note(Delta{Path: name, Uncovered: uncoveredGit})
		case change != nil:
			g.course.note(Delta{Path: name, Git: change})
		}
	}
}

// keepForRedo keeps a file or a folder of a repository that is about to be removed.
func (g *gitReversal) keepForRedo(path string) {
	if !g.course.keeps {
		return
	}
	j := g.journal
	d := Delta{Path: j.nameOf(path), InGit: j.nameOf(g.gitDir)}
	d.Before, d.Uncovered = diskSnapshot(j.targetOf(d))
	g.course.note(j.keep(d))
}
