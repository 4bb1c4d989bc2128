package changes

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/paths"
)

// A Brought is what became of one file in a [Merge].
type Brought struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`          // one of those below, or [Removed], [Unchanged], [Conflict] or [Failed]
	Reason  string `json:"reason,omitempty"` // for an outcome in which the file was left alone
	Unsaved bool   `json:"unsaved,omitempty"`
}

// The outcomes that only a merge has.
const (
	Written = "wrote"
	Marked  = "marked"  // it has both versions, between conflict markers
	Skipped = "skipped" // no merge can bring it
)

// A Merge brings the changes of one side, since their base, into the other.
type Merge struct {
	Base       *Base
	From, Into Side
	Names      []string // that [Base.Changed] has for From

	// Markers has a conflict in a text written into the file. Without it, one conflict keeps every file as it is.
	Markers bool

	Begun  []Delta           // the changes that this same merge had announced when it was cut short
	Intend func(Delta) error // hears of each change just before it is made, once the store has what undo needs

	moves moves
}

// An arrival is one file on its way through a merge.
type arrival struct {
	Brought
	name              storedPath
	place             storedPath    // its name on the side that changes
	file              *buffers.File // on the side that changes
	theirs, now, want *snapshot
	isMarked          bool
}

// Run returns what has become of each file, and the versions that both sides have from now on.
func (m *Merge) Run(ctx context.Context) (all []Brought, shared []Version) {
	m.Into.Journal.ClearTemporaries(m.Begun)
	arrivals := m.weighAll(ctx)
	if conflicts := conflictsAmong(arrivals); len(conflicts) > 0 && !m.Markers {
		return conflicts, nil
	}
	m.bringAll(ctx, arrivals)
	for _, a := range arrivals {
		all = append(all, a.Brought)
		if a.Reason == "" {
			shared = append(shared, Version{Path: a.name, File: a.theirs})
		}
	}
	return all, shared
}

// bringAll removes first, since a file may become a folder, or a folder a file. But
// a file that has moved goes last, once its changes are safe under the new name.
func (m *Merge) bringAll(ctx context.Context, arrivals []*arrival) {
	for _, removes := range []bool{true, false} {
		for _, a := range arrivals {
			_, hasMoved := m.moves.carried[a.name]
			if a.Outcome == "" && (a.want == nil) == removes && !hasMoved {
				m.bring(ctx, a)
			}
		}
	}
	for _, successor := range arrivals {
		from, isSuccessor := m.moves.theirs[successor.name]
		if !isSuccessor {
			continue
		}
		old := arrivals[slices.Index(m.Names, string(from))]
		if successor.Reason != "" {
			old.leaveAlone(successor.Outcome, "its changes could not follow it to "+successor.Name)
		} else if old.Outcome == "" {
			m.bring(ctx, old)
		}
	}
}

// Conflicts returns those that the merge would meet.
func (m *Merge) Conflicts(ctx context.Context) []Brought { return conflictsAmong(m.weighAll(ctx)) }

// Marked returns the names of the files that have got conflict markers on the side that the changes come from.
func (m *Merge) Marked() (names []string) {
	for _, name := range m.Names {
		if file, now, _ := m.From.load(storedPath(name)); m.hasMarkers(now) {
			names = append(names, file.Name)
		}
	}
	return names
}

func (m *Merge) weighAll(ctx context.Context) (arrivals []*arrival) {
	m.moves = m.findMoves(ctx)
	for _, name := range m.Names {
		a := &arrival{name: storedPath(name)}
		m.weigh(a)
		a.forgetContent()
		arrivals = append(arrivals, a)
	}
	return arrivals
}

func conflictsAmong(arrivals []*arrival) (conflicts []Brought) {
	for _, a := range arrivals {
		if a.Outcome == Conflict {
			conflicts = append(conflicts, a.Brought)
		}
	}
	return conflicts
}

// forgetContent keeps a merge of many files from holding them all.
func (a *arrival) forgetContent() {
	a.file = nil
	for _, s := range []*snapshot{a.theirs, a.now, a.want} {
		if s != nil {
			s.content = nil
		}
	}
}

func (a *arrival) leaveAlone(outcome, reason string) {
	a.Outcome = outcome
	a.Reason = reason
}

// bring weighs the file anew, since the user may be typing in it.
func (m *Merge) bring(ctx context.Context, a *arrival) {
	overlay := m.Into.Journal.files.Overlay()
	err := overlay.Transact(ctx, a.Name, func() error {
		if m.weigh(a); a.Reason != "" {
			return nil
		}
		return m.write(ctx, a)
	})
	if err != nil {
		a.leaveAlone(Failed, text.FirstSentence(err.Error()))
	} else if a.Reason == "" && overlay.IsOpen(a.file.Path) {
		file, _, _ := m.Into.load(a.place)
		a.Unsaved = file.Unsaved
	}
	a.forgetContent()
}

func (m *Merge) write(ctx context.Context, a *arrival) error {
	j := m.Into.Journal
	if paths.Displaced(a.file.Path) && a.want != nil {
		a.leaveAlone(Conflict, "a folder on its way has become a link")
		return nil
	}
	if err := m.keepTheirs(a); err != nil {
		return err
	}
	outcome := Written
	switch {
	case same(a.now, a.want):
		a.Outcome = Unchanged
		if a.want == nil { // a merge that was cut short may have removed the file alone
			m.removeEmptied(a.name)
		}
		return nil
	case a.want == nil:
		outcome = Removed
	case a.isMarked:
		outcome = Marked
	}
	canBeRewritten := a.now.isRegular() && a.want.isRegular()
	if a.now != nil && !canBeRewritten {
		remove := func() error { return j.files.Overlay().Remove(ctx, a.file) }
		if err := m.change(a.file, a.now, nil, remove); err != nil {
			return err
		}
		m.removeEmptied(a.name)
		a.file, a.now, _ = m.Into.load(a.place)
	}
	if a.want != nil {
		put := func() error { return j.putInPlace(ctx, a.file, a.want) }
		if err := m.change(a.file, a.now, a.want, put); err != nil {
			return err
		}
	}
	a.Outcome = outcome
	return nil
}

// keepTheirs stores the version that is the base of the next merge. A large file is also written from the store.
func (m *Merge) keepTheirs(a *arrival) error {
	if a.theirs == nil || a.theirs.content != nil && text.IsBinary(a.theirs.content) {
		return nil
	}
	if uncovered := m.From.Journal.keepContent(m.From.targetOf(a.name), a.theirs.clone()); uncovered != "" {
		return errors.New(uncovered)
	}
	return nil
}

// change makes one that undo can take back, also if the process dies in the middle of it.
func (m *Merge) change(file *buffers.File, before, after *snapshot, makeIt func() error) error {
	j := m.Into.Journal
	d := Delta{Path: j.nameOf(file.Path), Before: before.clone(), After: after.clone(), InBuffer: file.Buffer != nil && after != nil}
	d.Reviewed = j.options.Review != nil
	d.Uncovered = j.keepContent(file.Target, d.Before)
	if !d.Covered() {
		return errors.New("undo could not bring it back: " + d.Uncovered)
	}
	j.keepAfter(d)
	deltas := []Delta{d}
	if after != nil {
		deltas = append(deltas, j.newFolders(file)...)
	}
	for _, d := range deltas {
		if err := m.Intend(d); err != nil {
			return err
		}
	}
	if err := makeIt(); err != nil {
		return err
	}
	j.review(Delta{Path: d.Path, Before: before, After: after})
	return nil
}

// removeEmptied removes the folders above a file that have nothing left, and that the other side no longer has.
func (m *Merge) removeEmptied(name storedPath) {
	for dir := filepath.Dir(string(name)); dir != "."; dir = filepath.Dir(dir) {
		theirs, err := os.Lstat(m.From.targetOf(storedPath(dir)).Path)
		ours := m.Into.targetOf(storedPath(dir))
		left, _ := os.ReadDir(ours.Path)
		if err == nil && theirs.IsDir() || len(left) > 0 {
			return
		}
		folder, _ := diskSnapshot(ours)
		if folder == nil || m.change(&buffers.File{Target: ours}, folder, nil, ours.Remove) != nil {
			return
		}
	}
}

// isInTheWay reports whether a folder has anything that the merge will not remove.
func (m *Merge) isInTheWay(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !slices.Contains(m.Names, paths.Below(m.Into.Top, path)) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// isBelowOurFile reports whether a file of ours, which the merge will not remove, stands where a name needs a folder.
func (m *Merge) isBelowOurFile(name storedPath) bool {
	for dir := filepath.Dir(string(name)); dir != "."; dir = filepath.Dir(dir) {
		if ours := m.oursOf(storedPath(dir)); ours.isRegular() {
			return !sameContent(ours, m.Base.snapshotOf(storedPath(dir)))
		}
	}
	return false
}
