package changes

import (
	"maps"
	"slices"

	"agentd/internal/script"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/paths"
)

// No copies are kept in a folder such as node_modules. But a check may pass only because its runner was
// edited there, so the tracker notes what is written by hand: by other than an install, a build or a test.

// The most files that are noted of one command, since each is read. Removals have a limit of their
// own, or those of one `rm -r` would hide all that follows.
const (
	maxPatches        = 1000
	maxPatchesRemoved = 20
)

// A process is a caller with the program that it runs, which an exec changes.
type process struct {
	caller  sandbox.Caller
	program string
}

// isWriterAMaker reports whether the present write comes from an install, a build or a test.
func (t *tracker) isWriterAMaker() bool {
	writer := process{t.writer, t.writer.Program()}
	isMaker, isKnown := t.makers[writer]
	if isKnown {
		return isMaker
	}
	isMaker = script.IsPackageManager(t.writer.Args())
	for ancestor := range t.writer.Lineage() {
		isMaker = isMaker || script.Makes(ancestor.Args())
	}
	t.makers[writer] = isMaker
	return isMaker
}

// noteWriter is called before each write to a file of which a copy is kept.
func (t *tracker) noteWriter(write *touch) {
	if write.Ignored || t.journal.installedFolderOf(write.path) != "" {
		write.Built = t.isWriterAMaker()
	}
}

// notePatches is called before each attempt.
func (t *tracker) notePatches(a sandbox.Attempt) {
	if a.Op == sandbox.Touch || a.Op == sandbox.Chmod || a.Op == sandbox.MakeFolder {
		return
	}
	t.notePatch(a.Path, removes(a.Op))
	if a.To != a.Path {
		t.notePatch(a.To, false)
	}
}

func (t *tracker) notePatch(resolved string, isRemoval bool) {
	j := t.journal
	folder := j.installedFolderOf(resolved)
	if folder == "" && (isRemoval || !j.isSharedCode(resolved)) {
		return
	}
	if t.isWriterAMaker() {
		delete(t.unpatched, resolved)
		if folder != "" && !t.reinstalled[folder] {
			t.reinstalled[folder] = true
			t.forgetRemovalsIn(folder)
		}
		return
	}
	most := maxPatches
	if isRemoval {
		delete(t.reinstalled, folder)
		most = maxPatchesRemoved
	}
	if _, isNoted := t.unpatched[resolved]; !isNoted && len(t.unpatched) < most {
		t.unpatched[resolved] = j.versionAt(resolved)
	}
}

func (t *tracker) forgetRemovalsIn(folder string) {
	maps.DeleteFunc(t.unpatched, func(resolved, _ string) bool {
		return paths.Within(folder, resolved) && t.journal.versionAt(resolved) == ""
	})
}

// takePatches adds to the delta of a folder what has come of the writes by hand in it.
func (t *tracker) takePatches(folder *touch) {
	folder.Reinstalled = t.reinstalled[folder.path]
	for _, resolved := range slices.Sorted(maps.Keys(t.unpatched)) {
		if !paths.Within(folder.path, resolved) {
			continue
		}
		p := patch{Path: t.journal.nameOf(resolved), Before: t.unpatched[resolved], After: t.journal.versionAt(resolved)}
		if p.Before != p.After {
			folder.Patches = append(folder.Patches, p)
		}
	}
}
