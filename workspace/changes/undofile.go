package changes

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

var (
	errConflict  = errors.New("it has been changed since, in the same place")
	errElsewhere = errors.New("the change was made in an editor and is not on disk; if it is still there, take it back with the editor's own undo")
)

// A pass is one of an undo's two rounds over its paths.
type pass int

const (
	clearing  pass = iota // only removes
	restoring             // also puts back
)

// A reversal is one path on its way back.
type reversal struct {
	Undone
	journal      *Journal
	course       *course
	path         string // real
	inGit        storedPath
	history      []Delta
	isFile       bool // at some time it was other than a folder
	isPartial    bool // it goes back only as far as a change of someone else's
	isNewRebuilt bool // it is a folder such as node_modules that the first change made
}

func (r *reversal) add(d Delta) {
	if len(r.history) == 0 {
		r.isNewRebuilt = d.MadeFolder
		r.inGit = d.InGit
	}
	r.history = append(r.history, d)
	r.Guessed = r.Guessed || d.Guessed
	r.isFile = r.isFile || d.IsFile()
	r.isNewRebuilt = r.isNewRebuilt && d.IsRebuilt()
	switch {
	case r.isNewRebuilt, d.Covered():
	case d.Uncovered == uncoveredUserSaved, d.Uncovered == uncoveredCheckedOut, d.Uncovered == uncoveredWorkedIn:
		r.leaveAlone(Conflict, d.Uncovered)
	default:
		r.leaveAlone(Uncovered, d.Uncovered)
	}
}

// run takes the path as far back as a pass goes.
func (r *reversal) run(ctx context.Context, pass pass) {
	if r.isLeftAlone() {
		return
	}
	err := r.journal.files.Overlay().Transact(ctx, r.Name, func() error { return r.attempt(ctx, pass) })
	if err != nil {
		r.leaveAlone(outcomeOf(err), text.FirstSentence(err.Error()))
	} else if pass == restoring && r.isFile && r.journal.files.Overlay().IsOpen(r.path) {
		file, err := r.journal.files.Load(r.path, files.Undoing)
		r.Unsaved = err == nil && file.Unsaved
	}
}

func outcomeOf(err error) string {
	kind := fault.KindOf(err)
	switch {
	case errors.Is(err, errConflict):
		return Conflict
	case kind == fault.Protected, kind == fault.OutsideWorkspace, errors.Is(err, errElsewhere):
		return Uncovered // to try again would not help
	}
	return Failed
}

func (r *reversal) attempt(ctx context.Context, pass pass) error {
	if paths.Displaced(r.path) {
		if pass == clearing {
			return nil // the link on its way may be about to go
		}
		return errConflict
	}
	target, err := r.journal.files.Locate(r.path, files.Undoing)
	if err != nil {
		return err
	}
	setBack := target.OpenFolders()
	defer setBack()
	if r.isNewRebuilt {
		return r.removeRebuilt(target)
	}

	file, now, want, err := r.plan()
	if err != nil {
		return err
	}
	if file.Unsaved && pass == restoring {
		r.restoreBeneathBuffer(file)
	}
	switch {
	case same(now, want) && r.isInUnreachableBuffer(file):
		return errElsewhere
	case same(now, want):
		return nil
	case now != nil && (want == nil || want.Mode.Type() != now.Mode.Type() || want.Link != now.Link):
		return r.remove(ctx, file, now, want)
	case pass == clearing:
		return nil
	}
	return r.restore(ctx, file, now, want)
}

// plan returns what is at the path, and what is to be there.
func (r *reversal) plan() (file *buffers.File, now, want *snapshot, err error) {
	file, err = r.journal.files.Load(r.path, files.Undoing)
	if err != nil {
		return nil, nil, nil, err
	}
	now, uncovered := currentSnapshot(file)
	if uncovered != "" {
		return nil, nil, nil, errConflict
	}
	want, isPartial, err := r.journal.rewind(now, r.history)
	r.isPartial = r.isPartial || isPartial
	return file, now, want, err
}

// isInUnreachableBuffer reports whether the last change was made in an editor, and this undo has none.
func (r *reversal) isInUnreachableBuffer(file *buffers.File) bool {
	last := r.history[len(r.history)-1]
	return last.InBuffer && file.Buffer == nil && !r.journal.files.Overlay().HasEditor()
}

// remove takes away what is in the way of want, which may be nothing.
func (r *reversal) remove(ctx context.Context, file *buffers.File, now, want *snapshot) error {
	if now.Mode.IsDir() && want == nil {
		if entries, _ := os.ReadDir(r.path); len(entries) > 0 {
			return nil // what is in it is not ours to remove
		}
	}
	if err := r.rescue(file, now); err != nil {
		return err
	}
	if err := r.prepare(now, nil, file.Buffer != nil); err != nil {
		return err
	}
	if err := r.journal.files.Overlay().Remove(ctx, file); err != nil {
		return err
	}
	r.Outcome = Removed
	r.history = []Delta{{Before: want}} // all that is left for the next pass
	r.announce(now, nil)
	return nil
}

func (r *reversal) restore(ctx context.Context, file *buffers.File, now, want *snapshot) error {
	if err := r.rescue(file, now); err != nil {
		return err
	}
	if err := r.prepare(now, want, file.Buffer != nil); err != nil {
		return err
	}
	r.Outcome = Restored
	if err := r.journal.putInPlace(ctx, file, want); err != nil {
		return err
	}
	r.announce(now, want)
	return nil
}

// prepare comes before a change to the path, so that a redo can take it back.
func (r *reversal) prepare(now, want *snapshot, inBuffer bool) error {
	ignored := r.history[len(r.history)-1].Ignored
	return r.course.prepare(r.journal, Delta{Path: r.journal.nameOf(r.path), Before: now, After: want, InBuffer: inBuffer, InGit: r.inGit, Ignored: ignored})
}

// announce tells the review of what has been taken back. The agent gets an account of the undo, so
// to that it is no news.
func (r *reversal) announce(was, is *snapshot) {
	j := r.journal
	d := Delta{Path: j.nameOf(r.path), Before: was, After: is}
	if r.course.isRedo {
		d.Ignored = r.history[0].Ignored
		d.InGit = r.inGit
		j.review(d)
	} else {
		j.reviewUndoing(d)
	}
	if j.files.LastSeen(r.path) == "" {
		return
	}
	before, wasText := j.textOf(was)
	after, isText := j.textOf(is)
	if wasText && isText {
		j.files.Amend(r.path, before, after)
	} else {
		j.files.Disown(r.path)
	}
}

// restoreBeneathBuffer takes back what commands wrote to the disk while a buffer has other text,
// if nobody has written there since.
func (r *reversal) restoreBeneathBuffer(file *buffers.File) {
	history := slices.DeleteFunc(slices.Clone(r.history), func(d Delta) bool { return d.InBuffer })
	if len(history) == 0 || file.Data == nil {
		return
	}
	onDisk := fileSnapshot(file.Info.Mode(), file.Data)
	if !sameContent(onDisk, history[len(history)-1].After) {
		return
	}
	// The user may have saved between two commands.
	before, _, err := r.journal.rewind(onDisk, history)
	if err != nil || !before.isRegular() {
		return
	}
	data, err := r.journal.content(before)
	if err != nil {
		return
	}
	if err := r.prepare(onDisk, before, false); err != nil {
		return
	}
	if err := file.Write(data, file.Info, before.Mode); err == nil {
		r.Outcome = Restored
	}
}

// rescue keeps what is about to go, in case undo is wrong about whose it is.
func (r *reversal) rescue(file *buffers.File, now *snapshot) (err error) {
	switch {
	case now == nil || now.Size == 0:
	case now.content != nil:
		r.Rescued, err = r.journal.options.Store.Rescue(file.Name, bytes.NewReader(now.content))
	default:
		r.Rescued, err = r.journal.rescueFromDisk(file.Target)
	}
	return err
}

// rescueFromDisk keeps the file at a target for the user, and returns where.
func (j *Journal) rescueFromDisk(target disk.Target) (folder string, err error) {
	err = target.Stream(func(content io.Reader) (err error) {
		folder, err = j.options.Store.Rescue(target.Name, content)
		return err
	})
	return folder, err
}

// putInPlace makes want stand where nothing stands, or something of its own kind.
func (j *Journal) putInPlace(ctx context.Context, file *buffers.File, want *snapshot) error {
	switch {
	case want.Mode.IsDir():
		return file.InRoot(func(root *os.Root, name string) error {
			if err := root.MkdirAll(name, 0o777); err != nil {
				return err
			}
			return root.Chmod(name, want.Mode)
		})
	case !want.Mode.IsRegular():
		return file.InRoot(func(root *os.Root, name string) error {
			if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
				return err
			}
			return root.Symlink(string(want.Link), name)
		})
	case want.Size > maxInMemory && want.content == nil:
		return file.WriteFrom(func(w io.Writer) error { return j.options.Store.WriteTo(w, want.Blob) }, file.Info, want.Mode)
	}
	data, err := j.content(want)
	if err != nil {
		return err
	}
	if file.Buffer != nil && file.Exists {
		// A buffer that has the text already has not yet heard of the change on disk.
		content, _, isText := text.Decode(data)
		if isText && (file.Unsaved || !text.Same(content, file.Buffer.Text())) {
			return j.files.Overlay().Restore(ctx, file, text.KeepEndings(file.Buffer.Text(), content))
		}
	}
	return file.Write(data, file.Info, want.Mode)
}
