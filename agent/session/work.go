package session

import (
	"slices"

	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/workspace/changes"
)

// Work is what agentd has seen of the agent's since the user's last prompt.
type Work struct {
	Resumes int // after a crash or a closed editor

	changes      []Change              // that have not been undone
	unfinished   []Change              // likewise, of the autonomous runs for earlier prompts that did not complete
	isUnfinished bool                  // the run before this one was such a run
	failed       map[guard.Digest]bool // of each check since the last change, whether its last run has
}

// Since returns the changes from a step on, in order.
func (w *Work) Since(step int) []changes.Delta { return deltasOf(w.changes, step) }

// Unfinished returns the changes of the autonomous runs just before the prompt that did not complete.
func (w *Work) Unfinished() []changes.Delta { return deltasOf(w.unfinished, 0) }

func deltasOf(made []Change, step int) (all []changes.Delta) {
	for _, c := range made {
		if c.Step >= step {
			all = append(all, c.Deltas...)
		}
	}
	return all
}

// Evidence sums the work up.
func (w *Work) Evidence() *event.Evidence {
	var e event.Evidence
	for _, d := range changes.Net(w.Since(0)) {
		if d.Ignored {
			e.Ignored++
		} else {
			e.Files++
		}
	}
	for _, failed := range w.failed {
		if failed {
			e.Failed++
		} else {
			e.Passed++
		}
	}
	return &e
}

// follow takes in that a run begins after another.
func (w *Work) follow(last Run) {
	if last.CutShort() {
		w.Resumes++
	}
	completed := last.Result != nil && last.Result.Stop == event.Completed
	w.isUnfinished = last.Auto != nil && !last.Auto.CheckMayChange && !completed
}

func (w *Work) beginTurn() {
	var unfinished []Change
	if w.isUnfinished {
		unfinished = slices.Concat(w.unfinished, w.changes)
	}
	*w = Work{unfinished: unfinished}
}

func (w *Work) change(c Change) {
	w.changes = append(w.changes, c)
	if slices.ContainsFunc(c.Deltas, func(d changes.Delta) bool { return d.IsFile() && !d.Ignored }) {
		w.failed = nil
	}
}

func (w *Work) clone() Work {
	copied := *w
	copied.changes = slices.Clone(w.changes)
	copied.unfinished = slices.Clone(w.unfinished)
	copied.failed = nil // files may change before the copy is used, and no check will have seen that
	return copied
}

// undo takes in an undo or a rewind.
func (w *Work) undo(back Record) {
	isUndone := func(c Change) bool { return covers(back, c) }
	w.changes = slices.DeleteFunc(w.changes, isUndone)
	w.unfinished = slices.DeleteFunc(w.unfinished, isUndone)
	w.failed = nil
}

func (w *Work) check(c *Checked) {
	if c == nil {
		return
	}
	if w.failed == nil {
		w.failed = map[guard.Digest]bool{}
	}
	w.failed[c.Command] = c.Failed
}
