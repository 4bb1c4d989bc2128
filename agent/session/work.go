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

	changes []Change              // that have not been undone
	failed  map[guard.Digest]bool // of each check since the last change, whether its last run has
}

// Deltas returns the changes, in order.
func (w *Work) Deltas() (all []changes.Delta) {
	for _, c := range w.changes {
		all = append(all, c.Deltas...)
	}
	return all
}

// Evidence sums the work up.
func (w *Work) Evidence() *event.Evidence {
	var e event.Evidence
	for _, d := range changes.Net(w.Deltas()) {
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

func (w *Work) change(c Change) {
	w.changes = append(w.changes, c)
	if slices.ContainsFunc(c.Deltas, func(d changes.Delta) bool { return d.IsFile() && !d.Ignored }) {
		w.failed = nil
	}
}

func (w *Work) undo(u event.Undo) {
	w.changes = slices.DeleteFunc(w.changes, func(c Change) bool { return covers(u, c) })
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
