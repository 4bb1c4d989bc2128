package files

import (
	"slices"

	"agentd/workspace/buffers"
	"agentd/workspace/internal/disk"
)

// Seen returns an opaque mark for each file that the agent has seen since the last call, by name.
// Merged in order, the results are the seen of the session's next tree, at any root.
func (t *Tree) Seen() map[string]string { return t.seen.takeUnstored() }

// LastSeen returns the digest of what the agent last saw of the file at a real path, or "".
func (t *Tree) LastSeen(resolved string) string { return t.seen.digest(resolved) }

// Changed returns the names of the files that someone else has changed since the agent saw
// them. A file is returned once, until the agent has read it again.
func (t *Tree) Changed() []string {
	var names []string
	for resolved, seen := range t.seen.takeSuspects() {
		file, err := t.revisit(resolved)
		if err != nil || file.Digest() == seen.digest {
			continue
		}
		seen.told = true
		t.seen.set(resolved, seen)
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return names
}

// Acknowledge counts what is on disk at a real path as seen, if the agent has seen that file
// before. It is for a change of the agent's own, which [Tree.Changed] must not report.
func (t *Tree) Acknowledge(resolved string) {
	if t.LastSeen(resolved) == "" {
		return
	}
	if file, err := t.revisit(resolved); err == nil && !file.Unsaved {
		t.seen.note(file.Target, file.Digest(), disk.StampOf(file.Info))
	}
}

// revisit loads a file that the agent has seen, and keeps watching it.
func (t *Tree) revisit(resolved string) (*buffers.File, error) {
	target, err := t.Locate(resolved, Looking)
	if err != nil {
		return nil, err
	}
	t.watcher.Watch(target.Folder, target.Path)
	return t.overlay.Load(target)
}
