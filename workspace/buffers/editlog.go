package buffers

import (
	"slices"
	"sync"

	"agentd/workspace/internal/disk"
)

// A loggedEdit is one that the editor was asked to make.
type loggedEdit struct {
	target        disk.Target
	version       int32 // of before
	before, after string
}

// An editLog holds the agent's edits of a document since that was last saved.
type editLog struct {
	editsMu sync.Mutex
	edits   []*loggedEdit
}

func (l *editLog) add(edit *loggedEdit) {
	l.editsMu.Lock()
	defer l.editsMu.Unlock()
	l.edits = append(l.edits, edit)
}

func (l *editLog) remove(edit *loggedEdit) {
	l.editsMu.Lock()
	defer l.editsMu.Unlock()
	l.edits = slices.DeleteFunc(l.edits, func(e *loggedEdit) bool { return e == edit })
}

// savedAt drops the edits that a version which is on disk has in it.
func (l *editLog) savedAt(version int32) {
	l.editsMu.Lock()
	defer l.editsMu.Unlock()
	l.edits = slices.DeleteFunc(l.edits, func(e *loggedEdit) bool { return e.version < version })
}

func (l *editLog) all() []*loggedEdit {
	l.editsMu.Lock()
	defer l.editsMu.Unlock()
	return slices.Clone(l.edits)
}
