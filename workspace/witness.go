package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/workspace/internal/sandbox"
	"agentd/workspace/internal/search"
)

// What one command may have kept for undo.
const (
	maxKeptBytes = 256 << 20
	maxKeptFiles = 50_000
)

// A witness watches one command's writes. It keeps each file just before the
// command first changes it. So the size of the workspace costs nothing, and what
// the user saves meanwhile is never taken for the command's work.
type witness struct {
	view    *View
	jail    *jail
	overlay *overlay
	folders []string
	ignores map[string]*search.Lookup // by folder

	touched map[string]*touch // by real path
	order   []string
	pending []string        // files whose last write may still be going on
	born    map[string]bool // of each path met, whether it did not exist before
	bytes   int
}

// A touch is a path that the command has written, or a part of the workspace that
// undo does not cover.
type touch struct {
	Delta
	stamp   stamp // as the last write began or, once settled, as it ended
	settled bool
	armed   time.Time
	wasFile bool // before the command, it was a regular file
}

func newWitness(v *View, j *jail, o *overlay) *witness {
	return &witness{
		view: v, jail: j, overlay: o, folders: v.ws.Folders(),
		ignores: map[string]*search.Lookup{}, touched: map[string]*touch{}, born: map[string]bool{},
	}
}

func (w *witness) Attempt(a sandbox.Attempt) sandbox.Ruling {
	// To us /dev/stdout would be agentd's own.
	if strings.HasPrefix(a.Path, "/dev/") && !strings.HasPrefix(a.Path, "/dev/shm/") {
		return sandbox.Proceed
	}
	w.Idle()
	from, err := resolve("/", a.Path, a.Op <= sandbox.Chmod)
	to := from
	if err == nil && a.Op == sandbox.Rename {
		to, err = resolve("/", a.To, false)
	}
	if err != nil || within("/proc", from) {
		return sandbox.Proceed
	}
	info, _ := os.Lstat(from)
	if info == nil && a.Op >= sandbox.Remove || info != nil && a.Op == sandbox.Create {
		return sandbox.Proceed // it fails by itself, in the way that the program expects
	}
	if info != nil && a.Op == sandbox.Modify && !info.Mode().IsRegular() && !info.IsDir() {
		return sandbox.Proceed // a FIFO or a device
	}
	for _, path := range []string{from, to} {
		if w.jail.forbids(path, w.isFresh) {
			w.jail.block(path)
			return sandbox.Refuse
		}
	}
	if ruling, handled := w.overlay.rule(a, from); handled {
		return ruling
	}
	if w.overlay.shadows[to] != "" {
		w.touch(from, false)
		return w.overlay.replace(a, from, to)
	}
	isDir := info != nil && info.IsDir() || a.Op == sandbox.Create
	switch known := w.touched[from]; {
	case a.Op == sandbox.Rename:
		w.move(from, to)
	case a.Op == sandbox.Chmod && (known == nil || known.settled):
		if t := w.touch(from, isDir); t != nil {
			t.settled = true // a mode is no content
		}
	default:
		w.touch(from, isDir)
	}
	return sandbox.Proceed
}

// isFresh reports whether a .git is the command's own making, or lies in a folder that git ignores.
func (w *witness) isFresh(dotGit string) bool {
	if _, met := w.born[dotGit]; !met {
		w.born[dotGit] = stampAt(dotGit) == stamp{}
	}
	parent := filepath.Dir(dotGit)
	return w.born[dotGit] || !slices.Contains(w.folders, parent) && w.ignored(parent, true) != ""
}

func (w *witness) ignored(resolved string, isDir bool) string {
	folder := innermost(w.folders, resolved)
	if w.ignores[folder] == nil {
		w.ignores[folder] = search.NewLookup(folder)
	}
	return w.ignores[folder].Ignored(resolved, isDir)
}

// touch is called before each write to a path. It returns nil outside the workspace.
func (w *witness) touch(resolved string, isDir bool) *touch {
	t := target{resolved: resolved, folder: innermost(w.folders, resolved)}
	if t.folder == "" || t.folder == resolved {
		return nil
	}
	if known := w.touched[resolved]; known != nil {
		w.arm(known)
		return known
	}
	if part := gitPart(w.folders, resolved); part != "" {
		return w.uncovered(part, uncoveredGit)
	}
	info, _ := os.Lstat(resolved)
	if _, met := w.born[resolved]; !met {
		w.born[resolved] = info == nil
	}
	if part := w.ignored(resolved, isDir); part != "" {
		ignored := w.uncovered(part, uncoveredIgnored)
		ignored.wasFile = part == resolved && !isDir && !w.born[resolved]
		return ignored
	}
	if len(w.order) >= maxKeptFiles || w.bytes > maxKeptBytes && info != nil {
		return w.uncovered(t.folder, uncoveredMany)
	}
	first := w.add(resolved)
	first.wasFile = info != nil && info.Mode().IsRegular()
	if first.Before, first.Uncovered = t.snapshot(); first.Before != nil {
		w.bytes += len(first.Before.content)
		first.Uncovered = w.view.keep(resolved, first.Before)
	}
	if len(w.order) <= maxIntents {
		w.view.intend(Delta{Path: first.Path, Before: first.Before, Uncovered: first.Uncovered, Guessed: true})
	}
	w.arm(first)
	return first
}

func (w *witness) add(resolved string) *touch {
	t := &touch{Delta: Delta{Path: storedPath(resolved)}}
	w.touched[resolved], w.order = t, append(w.order, resolved)
	return t
}

func (w *witness) uncovered(resolved, reason string) *touch {
	t := w.touched[resolved]
	if t == nil {
		t = w.add(resolved)
	}
	t.Uncovered = cmp.Or(t.Uncovered, reason)
	return t
}

// move touches both ends of a rename, and all that a folder takes along.
func (w *witness) move(from, to string) {
	// Undo must not part a repository's files from its history.
	if dotGit := filepath.Join(from, ".git"); stampAt(dotGit) != (stamp{}) && !w.born[dotGit] && innermost(w.folders, to) != "" {
		w.uncovered(to, uncoveredRepository)
		return
	}
	_ = filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		source, destination := w.touch(path, entry.IsDir()), w.touch(to+path[len(from):], entry.IsDir())
		if source != nil && source.Covered() || destination == nil {
			return nil
		}
		// To remove it from its new place would lose what cannot be put back in the old.
		if source != nil && (!w.born[path] || source.Uncovered == uncoveredMoved) {
			destination.Uncovered, w.born[to+path[len(from):]] = cmp.Or(destination.Uncovered, uncoveredMoved), false
		}
		if entry.IsDir() && !destination.Covered() {
			return fs.SkipDir
		}
		return nil
	})
}

// arm notes that a write begins.
func (w *witness) arm(t *touch) {
	const watched = 16
	if !t.Covered() {
		return
	}
	now := contentStamp(string(t.Path))
	if t.settled && now != t.stamp {
		t.Uncovered = uncoveredShared
	}
	t.stamp, t.settled, t.armed = now, false, time.Now()
	w.pending = append(w.pending[max(len(w.pending)-watched, 0):], string(t.Path))
}

// Idle settles the files whose writing is over. If one changes after that, and the
// command did not ask, it was someone else.
func (w *witness) Idle() {
	w.pending = slices.DeleteFunc(w.pending, func(resolved string) bool {
		t := w.touched[resolved]
		// An open can also end without a write, but we cannot see when it has been made.
		if now := contentStamp(resolved); !t.settled && (now != t.stamp || time.Since(t.armed) > 250*time.Millisecond) && (now == stamp{} || sandbox.Closed(resolved)) {
			t.stamp, t.settled = contentStamp(resolved), true
		}
		return t.settled
	})
}

// contentStamp is the zero stamp for anything but a regular file.
func contentStamp(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || displaced(path) {
		return stamp{}
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}

func (w *witness) Lost() { w.uncovered(w.view.dir, uncoveredUnseen) }

func (w *witness) finish() []Delta {
	var deltas []Delta
	lost := false
	for _, resolved := range w.order {
		t := w.touched[resolved]
		if w.arm(t); t.Covered() {
			t.After, t.Uncovered = target{resolved: resolved, folder: innermost(w.folders, resolved)}.snapshot()
		}
		if _, err := os.Lstat(resolved); err != nil && w.born[resolved] {
			continue // it came and went
		} else if err != nil && !t.Covered() && t.wasFile {
			lost = true
		}
		if t.Before == nil && t.After != nil {
			t.After.content = nil // only its digest is needed, and there may be many
		}
		deltas = append(deltas, t.Delta)
	}
	// The agent may have read a file in a part that is not covered.
	for resolved := range w.born {
		if w.touched[resolved] == nil {
			w.view.adopt(Delta{Path: storedPath(resolved), Uncovered: uncoveredIgnored})
		}
	}
	return spareRemains(deltas, lost)
}
