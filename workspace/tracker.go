package workspace

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/internal/search"
)

// maxKeptFiles is the number of paths that one command can change without a yes.
const maxKeptFiles = 100_000

// A tracker watches one command's writes. It keeps each file just before the
// command first changes it. So the size of the workspace costs nothing, and what
// the user saves meanwhile is never taken for the command's work.
type tracker struct {
	view        *View
	confinement *command.Confinement
	overlay     *overlay
	started     time.Time
	roots       []string                   // the folders, and what git may write beyond them
	ignores     map[string]*search.Lookup  // by root
	tracked     map[string]map[string]bool // what git tracks, by rebuilt folder
	databases   changes.Databases
	watches     map[string]*changes.GitWatch // by git folder

	touched map[string]*touch // by real path
	order   []string
	pending []string        // files whose last write may still be going on
	born    map[string]bool // of each path met, whether it did not exist before
	bytes   int64

	// takenAway has the sizes of the older files that the command removed where no copies are
	// kept. It may have moved one into the workspace.
	takenAway map[int64]bool
}

// A touch is a path that the command has written, or a part of the workspace that
// undo does not cover.
type touch struct {
	Delta
	stamp   stamp // as the last write began or, once settled, as it ended
	settled bool
	armed   time.Time
	wasFile bool // before the command, it was a regular file
	linked  bool // it has a second name, under which it can change unannounced
	watched bool // a [changes.GitWatch] stands for it, unless the repository is gone
}

func newTracker(v *View, c *command.Confinement, o *overlay) *tracker {
	gitDirs, trees := c.Repositories()
	return &tracker{
		view: v, confinement: c, overlay: o, started: time.Now(), roots: slices.Concat(v.ws.Folders(), trees, files.Outermost(gitDirs)),
		ignores: map[string]*search.Lookup{}, tracked: map[string]map[string]bool{}, databases: changes.Databases{Known: files.Exists},
		watches: map[string]*changes.GitWatch{}, touched: map[string]*touch{}, born: map[string]bool{}, takenAway: map[int64]bool{},
	}
}

func (t *tracker) Attempt(ctx context.Context, a sandbox.Attempt) sandbox.Ruling {
	t.Idle()
	info, _ := os.Lstat(a.Path)
	if changesNothing(a, info) {
		return sandbox.Proceed
	}
	if ruling := t.confinement.Rule(ctx, a); ruling != sandbox.Proceed {
		return ruling
	}
	if ruling, handled := t.overlay.rule(a); handled {
		return ruling
	}
	if t.overlay.shadows[a.To] != "" && a.Op == sandbox.Rename {
		if !t.touch(ctx, a.Path, a.Op) {
			return sandbox.Refuse
		}
		return t.overlay.replace(a)
	}
	if !t.keep(ctx, a) {
		return sandbox.Refuse
	}
	return t.confinement.Prepare(a)
}

// changesNothing reports whether an attempt fails by itself, in the way that the program
// expects, or is for a FIFO or a device.
func changesNothing(a sandbox.Attempt, existing fs.FileInfo) bool {
	if strings.HasPrefix(a.To, "/dev/") && !strings.HasPrefix(a.To, "/dev/shm/") {
		return true
	}
	switch a.Op {
	case sandbox.Remove, sandbox.Rename:
		return existing == nil
	case sandbox.MakeFolder, sandbox.Create:
		return existing != nil
	case sandbox.Modify:
		return existing != nil && !existing.Mode().IsRegular()
	default:
		return false
	}
}

func (t *tracker) Lost() { t.uncovered(t.view.dir, uncoveredUnseen) }

func (t *tracker) finish() []Delta {
	deltas := t.finishGit()
	lost := false
	for _, resolved := range t.order {
		write, exists := t.touched[resolved], files.Exists(resolved)
		if !exists && t.born[resolved] || write.watched && isRepository(string(write.InGit)) {
			continue // it came and went, or git can set it back
		}
		if t.arm(write); write.Covered() {
			t.takeAfter(write)
		}
		lost = lost || write.wasFile && !write.Covered() && (!exists || write.Uncovered == uncoveredMany)
		deltas = append(deltas, write.Delta)
	}
	// The agent may have read a file in a part that is not covered.
	for resolved := range t.born {
		if t.touched[resolved] == nil {
			t.view.adopt(Delta{Path: storedPath(resolved), Uncovered: uncoveredRebuilt})
		}
	}
	return spareRemains(deltas, lost)
}

// takeAfter notes what a path has become. There may be many, so none keeps its content in memory.
func (t *tracker) takeAfter(write *touch) {
	at := target{resolved: string(write.Path), folder: files.Innermost(t.roots, string(write.Path))}
	write.After, write.Uncovered = at.snapshot()
	if write.After == nil {
		return
	}
	if write.Before == nil && t.takenAway[write.After.Size] && write.InGit == "" {
		write.Uncovered = uncoveredMoved
	}
	t.view.keepAfter(&write.Delta)
}
