package changes

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"agentd/internal/permission"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// maxKeptFiles is the number of paths that one command can change without a yes.
const maxKeptFiles = 100_000

// A tracker watches one command's writes. It keeps each file just before the
// command first changes it. So the size of the workspace costs nothing, and what
// the user saves meanwhile is never taken for the command's work.
//
// It is a [sandbox.Observer], and so is called from one goroutine. But other writers close its deltas,
// so what it holds is guarded by their lock.
type tracker struct {
	writers     *Writers
	journal     *Journal
	confinement *command.Confinement
	intend      func(Delta)
	started     time.Time
	roots       []string // the folders, and what git may write beyond them

	ignores    map[string]*search.Lookup  // by root
	gitTracked map[string]map[string]bool // what git tracks, by rebuilt folder
	gitWatches map[string]*git.Watch      // by git folder
	movesRefs  bool                       // that has been announced, since a crash would lose the watches
	databases  databaseFinder

	writer sandbox.Caller   // of the attempt that is being dealt with
	makers map[process]bool // see [tracker.isWriterAMaker]

	unpatched   map[string]string // by real path, the version that a file had before a write by hand
	reinstalled map[string]bool   // by folder: see [Delta.Reinstalled]

	touched   map[string]*touch // by real path
	order     []*touch          // those that become deltas
	unsettled []*touch          // files whose last write may still be going on
	isNew     map[string]bool   // of each path met, whether it did not exist before
	keptBytes int64

	// removedSizes are those of the older files that the command removed where no copies are
	// kept. It may have moved one into the workspace.
	removedSizes map[int64]bool
}

// A touch is a path that the command has written, or a part of the workspace that
// undo does not cover.
type touch struct {
	Delta
	path    string // real
	wasFile bool   // before the command, it was a regular file
	linked  bool   // it has a second name, under which it can change unannounced
	inWatch bool   // a [git.Watch] stands for it, unless the repository is gone

	writeBegan time.Time
	settled    bool       // that write is over
	stamp      disk.Stamp // as it began or, once settled, as it ended
}

func newTracker(j *Journal, c *command.Confinement, intend func(Delta)) *tracker {
	t := &tracker{
		writers:      j.options.Writers,
		journal:      j,
		confinement:  c,
		intend:       intend,
		started:      time.Now(),
		roots:        c.Roots(),
		ignores:      map[string]*search.Lookup{},
		gitTracked:   map[string]map[string]bool{},
		gitWatches:   map[string]*git.Watch{},
		databases:    databaseFinder{known: paths.Exists},
		makers:       map[process]bool{},
		unpatched:    map[string]string{},
		reinstalled:  map[string]bool{},
		touched:      map[string]*touch{},
		isNew:        map[string]bool{},
		removedSizes: map[int64]bool{},
	}
	t.writers.join(t)
	return t
}

// Attempt lets the confinement and the shadows rule on a write, and keeps what undo needs of one
// that goes on.
func (t *tracker) Attempt(ctx context.Context, a sandbox.Attempt) sandbox.Ruling {
	t.Idle()
	t.writer = a.Caller
	if ruling, handled := t.confinement.RuleOnShared(a); handled {
		return ruling
	}
	if changesNothing(a, t.existingAt(a.Path)) {
		return sandbox.Proceed
	}
	if ruling := t.confinement.Rule(ctx, a); ruling != sandbox.Proceed {
		return ruling
	}
	shadows := t.confinement.Shadows()
	if ruling, handled := shadows.Rule(a); handled {
		return ruling
	}
	if a.Op == sandbox.Rename && shadows.Covers(a.To) {
		if !t.keepFor(ctx, sandbox.Attempt{Op: sandbox.Remove, Path: a.Path}) {
			return sandbox.Refuse
		}
		return shadows.Replace(a)
	}
	if !t.keepFor(ctx, a) {
		return sandbox.Refuse
	}
	return t.confinement.Prepare(a)
}

// keepFor makes the copies that an attempt calls for.
func (t *tracker) keepFor(ctx context.Context, a sandbox.Attempt) (mayGoOn bool) {
	t.writers.trackersMu.Lock()
	defer t.writers.trackersMu.Unlock()
	t.notePatches(a)
	return t.beforeAttempt(ctx, a)
}

// obtain gets the user's yes. It lets the writers' lock go meanwhile, since whoever asks the user may need that.
func (t *tracker) obtain(ctx context.Context, need permission.Need) bool {
	t.writers.trackersMu.Unlock()
	defer t.writers.trackersMu.Lock()
	return t.confinement.Obtain(ctx, need)
}

// existingAt returns what a command finds at a real path, or nil. A shared folder on disk lacks what
// has not changed in it, and has a device for what has been removed.
func (t *tracker) existingAt(resolved string) fs.FileInfo {
	info, err := os.Lstat(resolved)
	switch {
	case t.journal.files.SharedFolderOf(resolved) == "":
	case err != nil:
		info, _ = os.Lstat(t.journal.files.OnDisk(resolved))
	case info.Mode()&fs.ModeCharDevice != 0:
		return nil
	}
	return info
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

// Lost notes that undo may miss something.
func (t *tracker) Lost() {
	t.writers.trackersMu.Lock()
	defer t.writers.trackersMu.Unlock()
	t.leaveOut(t.journal.files.Root(), uncoveredUnseen)
}

func (t *tracker) add(resolved string, d Delta) *touch {
	added := &touch{Delta: d, path: resolved}
	t.touched[resolved] = added
	t.order = append(t.order, added)
	return added
}

// leaveOut notes that undo does not cover a path.
func (t *tracker) leaveOut(resolved, reason string) *touch {
	known := t.touched[resolved]
	if known == nil {
		known = t.add(resolved, Delta{Path: t.journal.nameOf(resolved)})
	}
	known.uncover(reason)
	return known
}

func (t *tracker) finish() []Delta {
	t.writers.trackersMu.Lock()
	t.writers.leaveLocked(t)
	t.writers.trackersMu.Unlock()

	deltas := append(t.finishGit(), t.deltasOf(t.order)...)
	// The agent may have read a file in a part that is not covered.
	for resolved := range t.isNew {
		if t.touched[resolved] == nil {
			t.journal.files.Acknowledge(resolved, "")
		}
	}
	if t.hasLostFile() {
		spareRemains(deltas)
	}
	return deltas
}

// deltasOf returns what has come of some writes.
func (t *tracker) deltasOf(writes []*touch) []Delta {
	var deltas []Delta
	for _, write := range writes {
		if t.isNew[write.path] && !paths.Exists(write.path) {
			continue // it came and went
		}
		if write.inWatch && git.IsGitDir(t.journal.pathOf(write.InGit)) {
			continue // git can set it back
		}
		write.checkForOtherWriter(contentStamp(write.path))
		if write.Covered() {
			t.takeAfter(write)
		}
		if write.IsRebuilt() {
			write.During = &period{From: t.started, To: time.Now()}
			t.takePatches(write)
		}
		deltas = append(deltas, write.Delta)
	}
	return deltas
}

// hasLostFile reports whether a file is gone that undo cannot put back.
func (t *tracker) hasLostFile() bool {
	return slices.ContainsFunc(t.order, func(write *touch) bool {
		return write.wasFile && !write.Covered() && (write.Uncovered == uncoveredMany || !paths.Exists(write.path))
	})
}

// takeAfter notes what a path has become. There may be many, so none keeps its content in memory.
func (t *tracker) takeAfter(write *touch) {
	write.After, write.Uncovered = diskSnapshot(targetIn(t.roots, write.path))
	if write.After == nil {
		return
	}
	if write.Before == nil && t.removedSizes[write.After.Size] && write.InGit == "" {
		write.Uncovered = uncoveredMoved
	}
	t.journal.keepAfter(write.Delta)
}
