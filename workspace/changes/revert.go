package changes

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/hunk"
	"agentd/workspace/paths"
)

var errOnlyCopy = errors.New("it may be all that is left of a file that is not under review, so take it back with undo")

// A revert is the plan for taking some hunks out of a file.
type revert struct {
	reviewed *reviewedFile
	original *snapshot // the reviewed file's, with its content
	file     *buffers.File
	rest     hunk.Marks // what is left of the marks afterwards
	Reverted
	mayBeOnlyCopy bool // it deletes the file, and its session has removed something that no hunk shows
}

// Reverted is a change that takes hunks back.
type Reverted struct {
	files.Change
	Path    string // real
	Session string // whose work it was
	Partial bool   // lines of those hunks stay, since others have changed them
}

// Revert takes the hunks that are picked out of a file, in its buffer if it is open. It
// returns the change, whose name is empty if there was none.
func (r *Review) Revert(ctx context.Context, path string, picked func(Hunk) bool) (reverted Reverted, err error) {
	defer r.changed(paths.Real(path))
	err = r.overlay.Transact(ctx, path, func() error {
		plan := r.planRevert(path, picked)
		if plan == nil {
			return nil
		}
		if plan.mayBeOnlyCopy {
			return errOnlyCopy
		}
		// filesMu is not held while the editor is waited for, so hunks can be kept meanwhile.
		if err := plan.write(ctx, r.overlay); err != nil {
			return err
		}
		reverted = plan.Reverted
		r.filesMu.Lock()
		defer r.filesMu.Unlock()
		f := plan.reviewed
		f.Deleted = false
		f.Original = plan.original
		rest := plan.rest.Keep(func(h hunk.Hunk) bool { return slices.Contains(f.keptIDs, h.ID) })
		r.setLocked(plan.Path, f, rest)
		return nil
	})
	return reverted, err
}

func (r *Review) hasReplacedLocked(session string) bool {
	for _, f := range r.files {
		if f.Replaced && f.Session == session {
			return true
		}
	}
	return false
}

// planRevert returns nil if no hunk is picked.
func (r *Review) planRevert(path string, picked func(Hunk) bool) (plan *revert) {
	r.withFile(path, func(f *reviewedFile, file *buffers.File, marks hunk.Marks) {
		isPicked := func(h hunk.Hunk) bool { return picked(Hunk(h)) }
		rest := marks.Revert(isPicked)
		if len(rest.Hunks) >= len(marks.Hunks) {
			return
		}
		f.keptIDs = nil
		plan = &revert{reviewed: f, original: f.Original, file: file, rest: rest}
		plan.Path = file.Path
		plan.Session = f.Session
		plan.Partial = slices.ContainsFunc(marks.Hunks, func(h hunk.Hunk) bool { return h.Partial && isPicked(h) })
		plan.Change = files.Change{
			Name:    file.Name,
			Before:  file.Text,
			After:   f.withEndings(file, rest.Text),
			Created: !file.Exists,
			Deleted: f.Original == nil && rest.Text == "",
		}
		plan.mayBeOnlyCopy = plan.Deleted && file.Text != "" && r.hasReplacedLocked(f.Session)
	})
	return plan
}

// write makes the change, on disk in the encoding that the file first had.
func (p *revert) write(ctx context.Context, overlay *buffers.Overlay) error {
	file := p.file
	original := p.original
	if p.Deleted {
		return overlay.Remove(ctx, file)
	}
	if original == nil || file.Buffer != nil && file.Exists {
		return overlay.Restore(ctx, file, p.After)
	}
	_, encoding, _ := text.Decode(original.content)
	data, err := encoding.Encode(p.After)
	switch {
	case err != nil: // the user has typed what that cannot hold
		return overlay.Restore(ctx, file, p.After)
	case file.Exists:
		return file.Write(data, file.Info, disk.KeepMode)
	}
	return file.Write(data, nil, original.Mode.Perm())
}

// withEndings gives a text in the normal form the line endings of the file. One that is as
// it was before the agent gets those that it had then, unless an editor has a say in them.
func (f *reviewedFile) withEndings(file *buffers.File, normal string) string {
	was := ""
	if f.Original != nil {
		was, _, _ = text.Decode(f.Original.content)
	}
	if file.Buffer == nil && hunk.Normal(was) == normal {
		return was
	}
	if file.Text != "" && !strings.HasSuffix(text.LF(file.Text), "\n") && !strings.HasSuffix(text.LF(was), "\n") {
		normal = strings.TrimSuffix(normal, "\n")
	}
	if !strings.ContainsAny(file.Text, "\r\n") {
		return text.KeepEndings(was, normal)
	}
	return text.KeepEndings(file.Text, normal)
}
