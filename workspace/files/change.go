package files

import (
	"context"
	"errors"

	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/internal/disk"
)

// An Op is an intended change to one file.
type Op struct {
	path      string
	rewrite   func(string) (string, error) // nil to delete
	discards  bool                         // the old text is lost, whatever that is
	creates   bool                         // there must be no file yet
	like      *buffers.File                // if set, a new file takes its mode and its encoding
	previewed string                       // the digest of the text that a preview was made from
}

// Write sets the whole text of a file, which need not exist, to what content makes
// of the old. An old file keeps its encoding and its line endings.
func Write(path string, content func(old string) (string, error)) *Op {
	return &Op{path: path, discards: true, rewrite: func(old string) (string, error) {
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
func Delete(path string) *Op { return &Op{path: path, discards: true} }

// Create makes a file that is not there yet. If like is not nil, the file takes its mode and encoding.
func Create(path, content string, like *buffers.File) *Op {
	return &Op{path: path, discards: true, creates: true, like: like, rewrite: func(string) (string, error) { return content, nil }}
}

func (op *Op) deletes() bool { return op.rewrite == nil }

// A Change is what an [Op] did, or would do.
type Change struct {
	Name             string
	Before, After    string // empty where there is no text
	Created, Deleted bool
	Reformatted      string // the diff of what the editor did to the new text to save it; After has that in it
}

// A Recorder keeps what undo needs of a tree's changes.
type Recorder interface {
	// Prepare is called just before a change is made, and made with what came of it. Unless mayLose is
	// set, Prepare fails with a [NoCopyError] if the file's content cannot be kept.
	Prepare(file *buffers.File, change Change, mayLose bool) (made func(Change), err error)

	// Texts keeps what the agent has seen of files, for its next run.
	Texts

	// Permits reports whether the user lets a change be made without a copy.
	Permits(ctx context.Context, need permission.Need) bool
}

// A NoCopyError says that a change could not be undone, and what yes it therefore needs.
type NoCopyError struct{ Need permission.Need }

func (e NoCopyError) Error() string { return e.Need.Reason }

// Preview returns what Apply would do now, and changes nothing. If the op would
// discard the file's text, it then fails on any text other than the one previewed.
func (t *Tree) Preview(op *Op) (Change, error) {
	file, change, err := t.plan(op)
	if err == nil {
		op.previewed = file.Digest()
	}
	return change, err
}

// Apply carries out op: in the editor if the file is open there, else on disk. If no copy of
// the old content can be kept, that takes the user's yes.
func (t *Tree) Apply(ctx context.Context, op *Op) (Change, error) {
	change, err := t.apply(ctx, op, false)
	noCopy, wouldLose := errors.AsType[NoCopyError](err)
	if !wouldLose {
		return change, err
	}
	// The question comes between two transactions, so that other runs can write while it is open.
	if !t.recorder.Permits(ctx, noCopy.Need) {
		return change, fault.New(fault.Denied, "nothing was changed. This needs the user's yes, and there was none: %s", noCopy.Need.Reason)
	}
	return t.apply(ctx, op, true)
}

func (t *Tree) apply(ctx context.Context, op *Op, mayLose bool) (Change, error) {
	var change Change
	err := t.overlay.Transact(ctx, op.path, func() error {
		file, planned, err := t.plan(op)
		change = planned
		if err != nil {
			return err
		}
		made, err := t.recorder.Prepare(file, change, mayLose)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if change, err = t.write(ctx, op, file, change); err != nil {
			return err
		}
		made(change)
		t.noteChanged(op, file, change)
		return nil
	})
	return change, err
}

// write makes a change, and returns what came of it.
func (t *Tree) write(ctx context.Context, op *Op, file *buffers.File, change Change) (Change, error) {
	if change.Deleted {
		return change, t.overlay.Remove(ctx, file)
	}
	if op.like != nil && op.like.Info != nil && file.Buffer == nil {
		err := file.Write(file.Encode(change.After), nil, op.like.Info.Mode().Perm())
		if err == nil {
			file.TakeAttributes(op.like.Target)
		}
		return change, err
	}
	outcome, err := t.overlay.Write(ctx, file, change.After)
	if err == nil && outcome != change.After {
		change.Reformatted = text.Unified(change.Name, change.After, outcome)
		change.After = outcome
	}
	return change, err
}

// noteChanged counts a file's new text as seen, if the agent knows all of it. A partial edit
// shows the agent nothing of what others did to the rest.
func (t *Tree) noteChanged(op *Op, before *buffers.File, change Change) {
	seen := t.LastSeen(before.Path)
	stamp := disk.StampAt(before.Path)
	switch {
	case change.Deleted:
		t.seen.note(before.Target, sighting{digest: buffers.AbsentDigest, stamp: stamp})
	case op.discards, seen == "" && !before.Unsaved, seen == before.Digest():
		t.seen.note(before.Target, sightingOf(change.After, stamp))
	case seen == "":
		t.seen.note(before.Target, sighting{digest: unreadDigest, stamp: stamp, told: true})
	default:
		t.Amend(before.Path, change.Before, change.After)
	}
}

// plan works out a change from the file as it is now.
func (t *Tree) plan(op *Op) (*buffers.File, Change, error) {
	file, err := t.subject(op)
	if err != nil {
		return nil, Change{}, err
	}
	change := Change{Name: file.Name, Before: file.Text, Created: !file.Exists, Deleted: op.deletes()}
	switch {
	case !file.Exists && (op.deletes() || !op.discards):
		return nil, change, file.Missing
	case file.Exists && op.creates:
		return nil, change, fault.New(fault.InvalidArgs, "%s is there already. Change it, or choose another name", file.Name)
	case file.NoText != nil && !op.deletes():
		return nil, change, file.NoText
	case op.discards:
		if err := t.checkFresh(op, file); err != nil {
			return nil, change, err
		}
	}
	if op.deletes() {
		if t.isSecret(file.Path) {
			change.Before = ""
		}
		return file, change, nil
	}
	if change.After, err = op.rewrite(file.Text); err != nil {
		return nil, change, err
	}
	if op.like != nil {
		file.Encoding = op.like.Encoding
	}
	if _, err := file.Encoding.Encode(change.After); err != nil {
		return nil, change, fault.New(fault.InvalidArgs, "%s is unchanged: its encoding %v. Write that character as an escape, or leave it out", file.Name, err)
	}
	return file, change, nil
}

// subject loads the file that op is about.
func (t *Tree) subject(op *Op) (*buffers.File, error) {
	if err := t.checkUnshared(op.path); err != nil {
		return nil, err
	}
	if !op.deletes() {
		return t.Load(op.path, Writing)
	}
	file, err := t.Load(op.path, Removing)
	if err != nil {
		return nil, err
	}
	if file.Info != nil && file.Info.IsDir() {
		entries, _ := t.List(op.path)
		if len(entries) > 0 || file.Path == file.Folder {
			return nil, fault.New(fault.InvalidArgs, "%s is a folder that is in use. Delete the files in it first", file.Name)
		}
	}
	return file, nil
}

// checkFresh refuses to discard text that the agent, or the user who saw the
// preview, does not know of.
func (t *Tree) checkFresh(op *Op, file *buffers.File) error {
	if file.NoText != nil {
		return nil
	}
	now := file.Digest()
	seen := t.LastSeen(file.Path)
	switch {
	case file.Unsaved && op.deletes():
		return fault.New(fault.Stale, "%s has unsaved changes in the editor, so it was not deleted. Ask the user to save or close it", file.Name)
	case seen != "" && seen != now, op.previewed != "" && op.previewed != now:
		return fault.New(fault.Stale, "%s was changed by someone else since you last saw it. Read it again, and keep their change", file.Name)
	case seen == "" && file.Unsaved && file.Text != "":
		return fault.New(fault.Stale, "%s has unsaved changes of the user's that you have not seen. Read it first", file.Name)
	}
	return nil
}
