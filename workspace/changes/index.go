package changes

import (
	"os"

	"agentd/workspace/internal/disk"
)

// maxIndexBytes bounds an index's copy of the workspace.
const maxIndexBytes = 1 << 30

// An index is a copy of the workspace, for where a command's writes cannot be
// watched. The content is in a temporary file, and only that of changed files reaches the store.
type index struct {
	spool   *os.File // nil if none could be made
	size    int64
	entries map[string]*indexEntry // by real path
}

type indexEntry struct {
	stamp     disk.Stamp
	snapshot  *snapshot // without its content
	offset    int64     // of that in the spool
	uncovered string
}

func newIndex() *index {
	x := &index{entries: map[string]*indexEntry{}}
	if spool, err := os.CreateTemp("", "agentd-"); err == nil {
		x.spool = spool
		_ = os.Remove(spool.Name()) // where an open file can be removed, a crash leaves nothing
	}
	return x
}

func (x *index) close() {
	if x.spool != nil {
		_ = x.spool.Close()
		_ = os.Remove(x.spool.Name())
	}
}

// add copies what is at a target, which had this stamp a moment ago.
func (x *index) add(target disk.Target, stamp disk.Stamp) {
	entry := &indexEntry{stamp: stamp, offset: x.size}
	x.entries[target.Path] = entry
	if stamp.Mode.IsRegular() && stamp.Size > maxInMemory {
		entry.uncovered = uncoveredLarge
		return
	}
	if stamp.Mode.IsRegular() && (x.spool == nil || x.size > maxIndexBytes) {
		entry.uncovered = "the workspace is too large to copy"
		return
	}
	entry.snapshot, entry.uncovered = diskSnapshot(target)
	if entry.snapshot == nil || entry.snapshot.content == nil {
		return
	}
	if _, err := x.spool.WriteAt(entry.snapshot.content, x.size); err != nil {
		entry.uncovered = "it could not be copied"
	}
	entry.stamp.Size = int64(len(entry.snapshot.content))
	entry.snapshot.content = nil
	x.size += entry.stamp.Size
}

// read returns an entry's snapshot with its content, or why there is none.
func (x *index) read(entry *indexEntry) (s *snapshot, uncovered string) {
	if entry.uncovered != "" || !entry.snapshot.isRegular() {
		return entry.snapshot, entry.uncovered
	}
	content := make([]byte, entry.stamp.Size)
	if _, err := x.spool.ReadAt(content, entry.offset); err != nil {
		return nil, "its copy could not be read"
	}
	return fileSnapshot(entry.snapshot.Mode, content), ""
}
