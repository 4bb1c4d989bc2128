package changes

import (
	"slices"
	"sync"

	"agentd/workspace/paths"
)

// Writers are the commands of one session whose writes are being watched. The zero value has none.
//
// A background process, a command and a tool are all the agent, and may write the same file. Undo needs
// their changes one after another, so a file has one writer at a time. When the next one comes, the delta
// of the last is closed there and then:
//
//	a process appends to a.txt     its tracker copies the file: 1
//	edit_file is about to write    the process's delta is closed: 1 to 2
//	edit_file writes               2 to 3
//	the process appends again      its tracker copies the file anew: 3
//
// Otherwise the process would find 3 where it left 2, and take the edit for someone else's save.
type Writers struct {
	// trackersMu guards the rest, and all that the trackers hold. It is let go while a question is open.
	trackersMu sync.Mutex
	trackers   []*tracker
	closed     []Delta // in order, and not yet in the log
}

func (w *Writers) join(t *tracker) {
	w.trackersMu.Lock()
	defer w.trackersMu.Unlock()
	w.trackers = append(w.trackers, t)
}

func (w *Writers) leaveLocked(t *tracker) {
	w.trackers = slices.DeleteFunc(w.trackers, func(other *tracker) bool { return other == t })
}

// handOver closes the delta of whichever command has last written the file at a real path.
func (w *Writers) handOver(resolved string) {
	w.trackersMu.Lock()
	defer w.trackersMu.Unlock()
	w.handOverLocked(resolved)
}

func (w *Writers) handOverLocked(resolved string) {
	for _, t := range w.trackers {
		if write := t.touched[resolved]; write != nil && t.canClose(write) {
			w.closeLocked(t, []*touch{write})
		}
	}
}

func (w *Writers) closeLocked(t *tracker, writes []*touch) {
	for _, d := range t.close(writes) {
		if j := t.journal; j.isWorthKeeping(d) {
			w.closed = append(w.closed, j.review(j.keep(d)))
		}
	}
}

// Collect returns what the processes have changed since the last call, but for the files that they
// are still writing. So that can be reviewed and undone while they go on. No call may be running.
func (w *Writers) Collect() []Delta {
	w.trackersMu.Lock()
	for _, t := range w.trackers {
		w.closeLocked(t, t.finishedWrites())
	}
	w.trackersMu.Unlock()
	return w.take()
}

func (w *Writers) take() []Delta {
	w.trackersMu.Lock()
	defer w.trackersMu.Unlock()
	closed := w.closed
	w.closed = nil
	return closed
}

// finishedWrites returns the writes that are over, and can be closed.
func (t *tracker) finishedWrites() []*touch {
	var finished []*touch
	for _, write := range t.order {
		if t.canClose(write) && (write.settled || write.isOver()) {
			finished = append(finished, write)
		}
	}
	return finished
}

// canClose is false for what only makes sense as a whole, at the command's end.
func (t *tracker) canClose(write *touch) bool {
	if !write.Covered() || write.InGit != "" || write.linked {
		return false
	}
	_, inDatabase := t.databases.of(paths.Innermost(t.roots, write.path), write.path)
	return !inDatabase
}

// close returns the deltas of some writes, and forgets them, so that the next write to each is a first.
func (t *tracker) close(writes []*touch) []Delta {
	if len(writes) == 0 {
		return nil
	}
	deltas := t.deltasOf(writes)
	if t.hasLostFile() {
		spareRemains(deltas)
	}
	for _, write := range writes {
		delete(t.touched, write.path)
		delete(t.isNew, write.path)
	}
	t.order = slices.DeleteFunc(t.order, func(write *touch) bool { return t.touched[write.path] != write })
	return deltas
}
