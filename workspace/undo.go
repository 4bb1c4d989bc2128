package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"agentd/workspace/files"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// An Undone is what became of one path in [View.Undo].
type Undone struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`          // restored, removed, unchanged, conflict, uncovered or failed
	Reason  string `json:"reason,omitempty"` // for the last three, in which the path was left alone

	Guessed bool   `json:"guessed,omitempty"` // the change may have been someone else's
	Rescued string `json:"rescued,omitempty"` // the folder that holds what was there
}

var (
	errConflict  = errors.New("it has been changed since, in the same place")
	errElsewhere = errors.New("the change was made in an editor and is not on disk; if it is still there, take it back with the editor's own undo")
)

// Undo takes changes back, and keeps whatever others have changed since. Each file
// is taken back wholly or left alone. The results for files come last, in order of name.
func (v *View) Undo(ctx context.Context, deltas []Delta) []Undone {
	repositories, deltas := v.gitReversals(deltas)
	for _, repository := range repositories {
		repository.restoreHistory(ctx)
	}
	paths := v.undoFiles(ctx, deltas)
	filesAreBack := !slices.ContainsFunc(paths, func(u *reversal) bool { return u.isFile && u.Reason != "" })
	var all []Undone
	for _, repository := range repositories {
		repository.finish(ctx, filesAreBack)
		all = append(all, repository.results...)
	}
	for _, u := range slices.Backward(paths) {
		// A folder may have held nothing but a new repository, or have been in the index.
		if !u.isFile && len(repositories) > 0 {
			if u.rebuilt && u.Outcome == "conflict" {
				u.Outcome, u.Reason = "unchanged", ""
			}
			u.pass(ctx, true)
		}
	}
	for _, u := range paths {
		if u.Reason != "" || u.isFile || u.rebuilt {
			all = append(all, u.Undone)
		}
	}
	return all
}

// undoFiles returns a reversal for each path, in order.
func (v *View) undoFiles(ctx context.Context, deltas []Delta) []*reversal {
	byPath := map[string]*reversal{}
	for _, d := range deltas {
		resolved := string(d.Path)
		if byPath[resolved] == nil {
			byPath[resolved] = &reversal{Undone: Undone{Name: v.name(resolved), Outcome: "unchanged"}, view: v, resolved: resolved}
		}
		byPath[resolved].add(d)
	}
	all := slices.SortedFunc(maps.Values(byPath), func(a, b *reversal) int { return cmp.Compare(a.resolved, b.resolved) })
	v.spareDatabases(all)
	// What is in the way goes first, from the inside out; then the rest comes back,
	// from the outside in.
	for _, u := range slices.Backward(all) {
		u.pass(ctx, true)
	}
	for _, u := range all {
		u.pass(ctx, false)
	}
	return all
}

// A reversal is one path on its way back.
type reversal struct {
	Undone
	view     *View
	resolved string
	history  []Delta
	isFile   bool // at some time it was other than a folder
	rebuilt  bool // it is a folder such as node_modules that the first change made
}

func (u *reversal) add(d Delta) {
	u.history, u.Guessed = append(u.history, d), u.Guessed || d.Guessed
	u.isFile = u.isFile || d.IsFile()
	u.rebuilt = (len(u.history) == 1 && d.MadeFolder || u.rebuilt) && d.IsRebuilt()
	if u.rebuilt {
		return
	}
	if d.Uncovered == uncoveredShared {
		u.Outcome, u.Reason = "conflict", d.Uncovered
	} else if !d.Covered() {
		u.Outcome, u.Reason = "uncovered", d.Uncovered
	}
}

// pass takes the path back. The pass that clears only removes.
func (u *reversal) pass(ctx context.Context, clearing bool) {
	if u.Reason != "" {
		return
	}
	err := u.view.ws.retrying(ctx, u.Name, func() error { return u.try(ctx, clearing) })
	switch kind := fault.KindOf(err); {
	case err == nil:
		return
	case errors.Is(err, errConflict):
		u.Outcome = "conflict"
	case kind == fault.Protected, kind == fault.OutsideWorkspace, errors.Is(err, errElsewhere):
		u.Outcome = "uncovered" // to try again would not help
	default:
		u.Outcome = "failed"
	}
	u.Reason = text.FirstSentence(err.Error())
}

func (u *reversal) try(ctx context.Context, clearing bool) error {
	if files.Displaced(u.resolved) {
		if clearing {
			return nil
		}
		return errConflict
	}
	at, err := u.view.locate(u.resolved, undoing)
	if err != nil {
		return err
	}
	defer at.unlock()()
	if u.rebuilt {
		return u.removeRebuilt(at)
	}
	s, err := u.view.itself(u.resolved, undoing)
	if err != nil {
		return err
	}
	now, uncovered := s.current()
	if uncovered != "" {
		return errConflict
	}
	want, err := u.view.rewind(now, u.history)
	if err == nil && s.unsaved && !clearing {
		u.restoreDisk(s)
	}
	switch {
	case err == nil && same(now, want) && s.buffer == nil && u.history[len(u.history)-1].InBuffer && u.view.ws.editor == nil:
		return errElsewhere
	case err != nil || same(now, want):
		return err
	case now != nil && (want == nil || want.Mode.Type() != now.Mode.Type() || want.Link != now.Link):
		if entries, _ := os.ReadDir(u.resolved); now.Mode.IsDir() && len(entries) > 0 && want == nil {
			return nil // what is in it is not ours to remove
		}
		if err = u.rescue(s, now); err != nil {
			return err
		}
		if err = u.view.ws.commit(ctx, s, Change{Deleted: true}); err == nil {
			u.Outcome, u.history = "removed", []Delta{{Before: want}}
			u.view.review(Delta{Path: storedPath(u.resolved), Before: now}, true)
		}
		return err
	case clearing:
		return nil
	}
	if err = u.rescue(s, now); err != nil {
		return err
	}
	u.Outcome = "restored"
	if err = u.view.restore(ctx, s, want); err == nil {
		u.view.review(Delta{Path: storedPath(u.resolved), Before: now, After: want}, true)
	}
	return err
}

// removeRebuilt takes a whole folder away, unless git tracks a file of it by now.
func (u *reversal) removeRebuilt(at target) error {
	if !files.Exists(at.resolved) {
		return nil
	}
	if len(u.view.trackedIn(at.resolved)) > 0 {
		return errConflict
	}
	u.Outcome = "removed"
	return files.RemoveAll(at.resolved)
}

// rescue keeps what is about to go, in case undo is wrong about whose it is.
func (u *reversal) rescue(s *state, now *snapshot) (err error) {
	if now != nil && now.Size > 0 {
		u.Rescued, err = u.view.rescue(s.target, now.content)
	}
	return err
}

// rescue keeps some content, or if that is nil the file at the target, and returns where.
func (v *View) rescue(at target, content []byte) (folder string, err error) {
	if content != nil {
		return v.rules.Journal.Rescue(at.name, bytes.NewReader(content))
	}
	err = at.stream(func(content io.Reader) (err error) {
		folder, err = v.rules.Journal.Rescue(at.name, content)
		return err
	})
	return folder, err
}

// restoreDisk takes back what commands wrote beneath a buffer that has other text,
// if nobody has written there since.
func (u *reversal) restoreDisk(s *state) {
	onDisk := slices.DeleteFunc(slices.Clone(u.history), func(d Delta) bool { return d.InBuffer })
	if len(onDisk) == 0 || s.data == nil || !sameContent(fileSnapshot(0, s.data), onDisk[len(onDisk)-1].After) {
		return
	}
	// The user may have saved between two commands.
	if before, err := u.view.rewind(fileSnapshot(s.info.Mode(), s.data), onDisk); err == nil && before != nil && before.Mode.IsRegular() {
		if data, err := u.view.content(before); err == nil && s.write(data, s.info, before.Mode) == nil {
			u.Outcome = "restored"
		}
	}
}

// rewind returns what a path becomes if its changes are taken out of now.
func (v *View) rewind(now *snapshot, history []Delta) (*snapshot, error) {
	if len(history) > 1 && same(now, history[0].Before) {
		return now, nil // all of it has been taken back already
	}
	for _, d := range slices.Backward(history) {
		switch {
		case sameContent(now, d.After) && d.Before == nil:
			now = nil
			continue
		case sameContent(now, d.Before) && !sameContent(now, d.After):
			continue // it has been taken back already
		}
		next := d.Before
		if !sameContent(now, d.After) {
			var err error
			if next, err = v.merge(d.After, now, d.Before); err != nil {
				return nil, err
			}
		}
		// A mode that the change left alone, or that was set since, is not ours to set.
		if now != nil && now.Mode.Type() == next.Mode.Type() && (d.Before.Mode == d.After.Mode || now.Mode != d.After.Mode) {
			kept := *next
			kept.Mode, next = now.Mode, &kept
		}
		now = next
	}
	return now, nil
}

// merge makes the change from base to theirs in ours.
func (v *View) merge(base, ours, theirs *snapshot) (*snapshot, error) {
	var (
		texts    [3]string
		encoding text.Encoding
	)
	for i, s := range []*snapshot{theirs, base, ours} {
		if s == nil || !s.Mode.IsRegular() || s.Size > maxInMemory {
			return nil, errConflict
		}
		data, err := v.content(s)
		if s == base && errors.Is(err, fs.ErrNotExist) {
			return nil, errConflict // only text is kept as a change leaves it
		} else if err != nil {
			return nil, err
		}
		var ok bool
		if texts[i], encoding, ok = text.Decode(data); !ok {
			return nil, errConflict
		}
	}
	merged, ok := text.Merge(texts[1], texts[2], texts[0])
	data, err := encoding.Encode(merged)
	if !ok || err != nil {
		return nil, errConflict
	}
	return fileSnapshot(theirs.Mode, data), nil
}

func (v *View) content(s *snapshot) ([]byte, error) {
	if s.content != nil {
		return s.content, nil
	}
	data := bytes.NewBuffer(make([]byte, 0, s.Size))
	if err := v.rules.Journal.WriteTo(data, s.Blob); err != nil {
		return nil, fmt.Errorf("its earlier content cannot be read: %w", err)
	}
	return data.Bytes(), nil
}

// restore makes want stand where nothing stands, or something of its own kind.
func (v *View) restore(ctx context.Context, s *state, want *snapshot) error {
	if !want.Mode.IsRegular() {
		return s.inRoot(func(root *os.Root, name string) error {
			if want.Mode.IsDir() {
				return errors.Join(root.MkdirAll(name, 0o777), root.Chmod(name, want.Mode))
			}
			return errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.Symlink(string(want.Link), name))
		})
	}
	if want.Size > maxInMemory && want.content == nil {
		return s.writeFrom(func(w io.Writer) error { return v.rules.Journal.WriteTo(w, want.Blob) }, s.info, want.Mode)
	}
	data, err := v.content(want)
	if err != nil {
		return err
	}
	// A buffer that has the text already has not yet heard of the change on disk.
	if content, _, ok := text.Decode(data); ok && s.buffer != nil && s.exists && (s.unsaved || !text.Same(content, s.buffer.text())) {
		return v.ws.editBuffer(ctx, s, text.KeepEndings(s.buffer.text(), content))
	}
	return s.write(data, s.info, want.Mode)
}
