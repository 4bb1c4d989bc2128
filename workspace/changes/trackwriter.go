package changes

import (
	"os"
	"slices"
	"time"

	"agentd/workspace/command/sandbox"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A command and the user can write one file. The tracker tells by when each write is over.

// maxUnsettled bounds the files that are looked at again before each write.
const maxUnsettled = 16

// beginWrite notes that the command is about to write a file.
func (t *tracker) beginWrite(write *touch) {
	if !write.Covered() {
		return
	}
	now := contentStamp(write.path)
	write.checkForOtherWriter(now)
	write.stamp = now
	write.settled = false
	write.writeBegan = time.Now()
	if len(t.unsettled) > maxUnsettled {
		t.unsettled = t.unsettled[1:]
	}
	t.unsettled = append(t.unsettled, write)
}

// checkForOtherWriter gives a file up that has changed since the command's last write was over.
func (write *touch) checkForOtherWriter(now disk.Stamp) {
	if write.settled && !write.linked && now != write.stamp {
		write.uncover(uncoveredUserSaved)
	}
}

// Idle settles the files whose writing is over. If one changes after that, and the
// command did not ask, it was someone else.
func (t *tracker) Idle() {
	t.writers.trackersMu.Lock()
	defer t.writers.trackersMu.Unlock()
	for _, write := range t.unsettled {
		if !write.settled && write.isOver() {
			write.stamp = contentStamp(write.path)
			write.settled = true
		}
	}
	t.unsettled = slices.DeleteFunc(t.unsettled, func(write *touch) bool { return write.settled })
}

// isOver reports whether the command's last write to the file has been made, and the file closed.
func (write *touch) isOver() bool {
	// An open can also end without a write, but we cannot see when it has been made.
	const openTime = 250 * time.Millisecond
	now := contentStamp(write.path)
	begun := now != write.stamp || time.Since(write.writeBegan) > openTime
	return begun && (now.IsZero() || sandbox.Closed(write.path))
}

// contentStamp leaves out the mode, and is the zero stamp for anything but a regular file.
func contentStamp(path string) disk.Stamp {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || paths.Displaced(path) {
		return disk.Stamp{}
	}
	return disk.Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
