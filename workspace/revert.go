package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/internal/hunk"
)

var errOnlyCopy = errors.New("it may be all that is left of a file that is not under review, so take it back with undo")

// Revert takes the hunks that are picked out of a file, in its buffer if it is open. It
// returns the change, whose name is empty if there was none, and whose work it took back.
func (r *Review) Revert(ctx context.Context, path string, picked func(Hunk) bool) (change Change, session string, err error) {
	defer r.changed(realPath(path))
	err = r.ws.retrying(ctx, path, func() (err error) {
		var (
			file    *reviewed
			s       *state
			marks   hunk.Marks
			partial bool
		)
		r.with(path, func(f *reviewed, present *state, now hunk.Marks) {
			if marks = now.Revert(func(h hunk.Hunk) bool { return picked(Hunk(h)) }); len(marks.Hunks) < len(now.Hunks) {
				file, s, session, partial = f, present, f.session, r.partial[f.session]
				f.kept = nil
			}
		})
		if file == nil {
			return nil
		}
		change = Change{Name: s.name, Before: s.text, After: file.inForm(s, marks.Text), Created: !s.exists, Deleted: file.first == nil && marks.Text == ""}
		if change.Deleted && partial {
			return errOnlyCopy
		}
		if err = file.putBack(ctx, r.ws, s, change); err == nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			file.deleted = false
			r.set(s.resolved, file, marks.Keep(func(h hunk.Hunk) bool { return slices.Contains(file.kept, h.ID) }))
		}
		return err
	})
	return change, session, err
}

// inForm returns a text in the normal form with the line endings of the file. One that is as
// it was before the agent gets those that it had then, unless an editor has a say in them.
func (f *reviewed) inForm(s *state, normal string) string {
	was := ""
	if f.first != nil {
		was, _, _ = text.Decode(f.first.content)
	}
	if s.buffer == nil && hunk.Normal(was) == normal {
		return was
	}
	if s.text != "" && !strings.HasSuffix(s.text, "\n") && !strings.HasSuffix(was, "\n") {
		normal = strings.TrimSuffix(normal, "\n")
	}
	if !strings.Contains(s.text, "\n") {
		return text.KeepEndings(was, normal)
	}
	return text.KeepEndings(s.text, normal)
}

// putBack makes a change, on disk in the encoding that the file first had.
func (f *reviewed) putBack(ctx context.Context, w *Workspace, s *state, change Change) error {
	if f.first == nil || s.buffer != nil && s.exists {
		return w.commit(ctx, s, change)
	}
	_, encoding, _ := text.Decode(f.first.content)
	data, err := encoding.Encode(change.After)
	switch {
	case err != nil: // the user has typed what that cannot hold
		return w.commit(ctx, s, change)
	case s.exists:
		return s.write(data, s.info, 0)
	}
	return s.write(data, nil, f.first.Mode.Perm())
}
