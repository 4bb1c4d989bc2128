package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"agentd/workspace/files"

	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/text"
)

// An Op is an intended change to one file.
type Op struct {
	path    string
	rewrite func(string) (string, error) // nil to delete
	whole   bool                         // it discards the old text, whatever that is
	shown   string                       // the digest of the text that a preview was made from
}

// Write sets the whole text of a file, which need not exist, to what content makes
// of the old. An old file keeps its encoding and its line endings.
func Write(path string, content func(old string) (string, error)) *Op {
	return &Op{path: path, whole: true, rewrite: func(old string) (string, error) {
		next, err := content(old)
		return text.KeepEndings(old, next), err
	}}
}

// Rewrite changes a file's text by a function. If the user changes the file
// meanwhile, the function is called again with the newer text.
func Rewrite(path string, rewrite func(string) (string, error)) *Op {
	return &Op{path: path, rewrite: rewrite}
}

// Delete removes a file, a symlink or an empty folder.
func Delete(path string) *Op { return &Op{path: path, whole: true} }

// A Change is what an [Op] did, or would do.
type Change struct {
	Name             string
	Before, After    string // empty where there is no text
	Created, Deleted bool
}

// Preview returns what Apply would do now, and changes nothing. If the op would
// discard the file's text, it then fails on any text other than the one previewed.
func (v *View) Preview(op *Op) (Change, error) {
	s, change, err := v.plan(op)
	if err == nil {
		op.shown = s.digest()
	}
	return change, err
}

// Apply carries out op: in the editor if the file is open there, else on disk. If no copy of
// the old content can be kept, that takes the user's yes.
func (v *View) Apply(ctx context.Context, op *Op) (Change, error) {
	change, err := v.apply(ctx, op, false)
	unkept, wouldLose := errors.AsType[noCopyError](err)
	if !wouldLose {
		return change, err
	}
	if ask := v.rules.Commands.Ask; ask == nil || !ask(ctx, "", unkept.Need) {
		return change, fault.New(fault.Denied, "nothing was changed. This needs the user's yes, and there was none: %s", unkept.Reason)
	}
	return v.apply(ctx, op, true)
}

type noCopyError struct{ permission.Need }

func (e noCopyError) Error() string { return e.Reason }

func (v *View) apply(ctx context.Context, op *Op, mayLose bool) (Change, error) {
	var change Change
	err := v.ws.retrying(ctx, op.path, func() (err error) {
		var s *state
		if s, change, err = v.plan(op); err != nil {
			return err
		}
		var deltas []Delta
		planned := s.deltas(change)
		made := planned[0].withOwnContent()
		for _, d := range planned {
			if !v.journal(&d) {
				continue
			}
			if d.losesContent() && !mayLose {
				return noCopyError{v.noCopyNeed(s.resolved, d.Uncovered)}
			}
			deltas = append(deltas, d)
			v.intend(d)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := v.ws.commit(ctx, s, change); err != nil {
			return err
		}
		v.shared.add(deltas...)
		v.review(made, false)
		// A partial edit shows the agent nothing of what others did to the rest.
		if seen := v.memory.digest(s.resolved); seen == "" && !s.unsaved || seen == s.digest() || op.whole {
			v.memory.note(s.target, digest(change.After, !change.Deleted), stampAt(s.resolved))
		} else if seen == "" {
			v.memory.note(s.target, unseen, stampAt(s.resolved))
		}
		return nil
	})
	return change, err
}

// retrying calls change, with no other change going on, until it wins the race
// against whoever else is working in the named file.
func (w *Workspace) retrying(ctx context.Context, name string, change func() error) error {
	select {
	case w.writing <- struct{}{}:
		defer func() { <-w.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	const attempts = 8
	for range attempts {
		if err := change(); !errors.Is(err, errRaced) {
			return err
		}
	}
	return fault.New(fault.Stale, "%s keeps changing, so nothing was written. Someone is working in it: try again later", name)
}

// deltas returns what undo must know of a change that is about to be made.
func (s *state) deltas(change Change) []Delta {
	d := Delta{Path: storedPath(s.resolved), InBuffer: s.buffer != nil && !change.Deleted}
	if d.Before, d.Uncovered = s.current(); !change.Deleted {
		d.After = s.withText(change.After)
	}
	deltas := []Delta{d}
	for dir := filepath.Dir(s.resolved); s.buffer == nil && stampAt(dir) == (stamp{}) && files.Within(s.folder, dir); dir = filepath.Dir(dir) {
		deltas = append(deltas, Delta{Path: storedPath(dir), After: &snapshot{Mode: fs.ModeDir | 0o755}})
	}
	return deltas
}

// current returns the file as the user sees it, or why that cannot be kept.
func (s *state) current() (*snapshot, string) {
	if s.unsaved {
		return s.withText(s.text), ""
	}
	if s.data != nil {
		return fileSnapshot(s.info.Mode(), s.data), ""
	}
	return s.snapshot()
}

// withText returns the file as it would be with another text. If the buffer's text
// does not fit the encoding on disk, that is for the editor to settle, and UTF-8 will do.
func (s *state) withText(content string) *snapshot {
	data, err := s.encoding.Encode(content)
	if err != nil {
		data = []byte(content)
	}
	if s.info == nil {
		return fileSnapshot(0o644, data)
	}
	return fileSnapshot(s.info.Mode(), data)
}

// plan works out a change from the file as it is now.
func (v *View) plan(op *Op) (*state, Change, error) {
	s, err := v.subject(op)
	if err != nil {
		return nil, Change{}, err
	}
	change := Change{Name: s.name, Before: s.text, Created: !s.exists, Deleted: op.rewrite == nil}
	switch {
	case !s.exists && (change.Deleted || !op.whole):
		return nil, change, s.missing
	case s.opaque != nil && !change.Deleted:
		return nil, change, s.opaque
	case op.whole:
		if err := v.checkFresh(op, s); err != nil {
			return nil, change, err
		}
	}
	if change.Deleted {
		if v.isSecret(s.resolved) {
			change.Before = ""
		}
		return s, change, nil
	}
	if change.After, err = op.rewrite(s.text); err != nil {
		return nil, change, err
	}
	if _, err := s.encoding.Encode(change.After); err != nil {
		return nil, change, fault.New(fault.InvalidArgs, "%s is unchanged: its encoding %v. Write that character as an escape, or leave it out", s.name, err)
	}
	return s, change, nil
}

// subject returns the state of the file that op is about.
func (v *View) subject(op *Op) (*state, error) {
	if op.rewrite != nil {
		t, err := v.locate(op.path, writing)
		if err != nil {
			return nil, err
		}
		return v.ws.load(t)
	}
	s, err := v.itself(op.path, removing)
	if err == nil && s.info != nil && s.info.IsDir() {
		if entries, _ := v.List(op.path); len(entries) > 0 || s.resolved == s.folder {
			return nil, fault.New(fault.InvalidArgs, "%s is a folder that is in use. Delete the files in it first", s.name)
		}
	}
	return s, err
}

// itself returns the state of what is at path, without following a link there.
func (v *View) itself(path string, how access) (*state, error) {
	t, err := v.locate(path, how)
	if err != nil {
		return nil, err
	}
	if info, err := t.lstat(); err == nil && !info.Mode().IsRegular() {
		return &state{target: t, exists: true, info: info, opaque: fs.ErrInvalid}, nil
	}
	return v.ws.load(t)
}

// checkFresh refuses to discard text that the agent, or the user who saw the
// preview, does not know of.
func (v *View) checkFresh(op *Op, s *state) error {
	now, seen := s.digest(), v.memory.digest(s.resolved)
	switch {
	case s.opaque != nil:
		return nil
	case s.unsaved && op.rewrite == nil:
		return fault.New(fault.Stale, "%s has unsaved changes in the editor, so it was not deleted. Ask the user to save or close it", s.name)
	case seen != "" && seen != now, op.shown != "" && op.shown != now:
		return fault.New(fault.Stale, "%s was changed by someone else since you last saw it. Read it again, and keep their change", s.name)
	case seen == "" && s.unsaved && s.text != "":
		return fault.New(fault.Stale, "%s has unsaved changes of the user's that you have not seen. Read it first", s.name)
	}
	return nil
}

// commit makes a planned change. It returns errRaced if the plan is out of date.
func (w *Workspace) commit(ctx context.Context, s *state, change Change) error {
	switch {
	case change.Deleted && s.info == nil:
		return w.editBuffer(ctx, s, "") // it has never been anywhere else
	case change.Deleted:
		if s.buffer != nil && w.editor.Delete(ctx, s.buffer.path) == nil {
			if _, err := os.Lstat(s.resolved); errors.Is(err, fs.ErrNotExist) {
				return nil
			}
		}
		return s.remove()
	case s.exists && change.After == s.text:
		return nil
	case s.buffer != nil && s.buffer.text() != change.After:
		return w.editBuffer(ctx, s, change.After)
	}
	// There is no buffer, or it has the new text already and only the disk differs.
	data, err := s.encoding.Encode(change.After)
	if err != nil {
		return err
	}
	return s.write(data, s.info, 0)
}
