package workspace

import (
	"os"
	"slices"
	"time"

	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
)

// A command and the user can write one file. The tracker tells by when each write is over.

// arm notes that a write begins.
func (t *tracker) arm(write *touch) {
	const watched = 16
	if !write.Covered() {
		return
	}
	now := contentStamp(string(write.Path))
	if write.settled && !write.linked && now != write.stamp {
		write.Uncovered = uncoveredShared
	}
	write.stamp = now
	write.settled = false
	write.armed = time.Now()
	t.pending = append(t.pending[max(len(t.pending)-watched, 0):], string(write.Path))
}

// Idle settles the files whose writing is over. If one changes after that, and the
// command did not ask, it was someone else.
func (t *tracker) Idle() {
	t.pending = slices.DeleteFunc(t.pending, func(resolved string) bool {
		write := t.touched[resolved]
		if write.settled {
			return true
		}
		// An open can also end without a write, but we cannot see when it has been made.
		now := contentStamp(resolved)
		begun := now != write.stamp || time.Since(write.armed) > 250*time.Millisecond
		if begun && (now == stamp{} || sandbox.Closed(resolved)) {
			write.stamp = contentStamp(resolved)
			write.settled = true
		}
		return write.settled
	})
}

// contentStamp is the zero stamp for anything but a regular file.
func contentStamp(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || files.Displaced(path) {
		return stamp{}
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}
