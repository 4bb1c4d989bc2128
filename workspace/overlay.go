package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentd/workspace/files"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
)

// An overlay shows unsaved buffers to one command. The text of each is put in a
// shadow file, which the sandbox mounts over the real one. What the command writes
// to a shadow goes on to the buffer, and the disk stays as the user left it.
type overlay struct {
	view    *View
	dir     string            // holds the shadows
	shadows map[string]string // by real path
	shown   map[string]*state // what was put in them
	unseen  []*buffer         // the command sees the disk for these
	onDisk  map[string]stamp  // of those, before the command
	busy    []string          // it tried to remove or rename these
}

// newOverlay shadows every unsaved buffer that it can, if mounts may be used.
func (v *View) newOverlay(mount bool) *overlay {
	o := &overlay{view: v, shadows: map[string]string{}, shown: map[string]*state{}, onDisk: map[string]stamp{}}
	unsaved := v.ws.unsaved()
	for _, resolved := range slices.Sorted(maps.Keys(unsaved)) {
		if t, err := v.locate(resolved, looking); err == nil && (!mount || !o.shadow(t)) {
			o.unseen, o.onDisk[resolved] = append(o.unseen, unsaved[resolved]), stampAt(resolved)
		}
	}
	return o
}

func (o *overlay) shadow(t target) bool {
	// A file that has never been saved offers nothing to mount on.
	s, err := o.view.ws.load(t)
	if err != nil || s.info == nil || !s.info.Mode().IsRegular() {
		return false
	}
	if o.dir == "" {
		if o.dir, err = os.MkdirTemp("", "agentd-"); err != nil {
			return false
		}
	}
	path := filepath.Join(o.dir, strconv.Itoa(len(o.shadows)))
	if os.WriteFile(path, s.withText(s.text).content, 0o600) != nil || os.Chmod(path, s.info.Mode().Perm()) != nil {
		return false
	}
	o.shadows[t.resolved], o.shown[t.resolved] = path, s
	return true
}

func (o *overlay) close() {
	if o.dir != "" {
		_ = os.RemoveAll(o.dir)
	}
}

// rule deals with a write that starts from a shadowed file or its folder, and reports
// false for any other.
func (o *overlay) rule(a sandbox.Attempt) (sandbox.Ruling, bool) {
	from := a.Path
	if a.Op <= sandbox.Link {
		return sandbox.Proceed, o.shadows[from] != ""
	}
	for path := range o.shadows {
		if path == from || a.Op == sandbox.Rename && files.Within(from, path) {
			o.busy = append(o.busy, path)
			return sandbox.Busy, true
		}
	}
	return sandbox.Proceed, false
}

// replace does a rename over a shadowed file, which is how sed -i and many formatters
// save. The system would refuse it, so the new content is put in the shadow.
func (o *overlay) replace(a sandbox.Attempt) sandbox.Ruling {
	if a.Exclusive {
		return sandbox.Proceed // the system refuses it, as the program expects
	}
	if data, err := a.Caller.Take(a.Path, func(data []byte) bool { return !text.IsBinary(data) }); err == nil && writeShadow(o.shadows[a.To], data) == nil {
		return sandbox.Done
	}
	o.busy = append(o.busy, a.To)
	return sandbox.Busy
}

// The command can reach the shadows' folder, so a link there is not followed.
func writeShadow(path string, data []byte) error {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(filepath.Base(path), data, 0o600)
}

// collect passes the command's writes on to the buffers. It returns notes for the
// model, and the editor's paths of the buffers that the command did not see.
func (o *overlay) collect(ctx context.Context, printed string) (notes, unseen []string) {
	for _, resolved := range slices.Sorted(maps.Keys(o.shadows)) {
		s := o.shown[resolved]
		if slices.Contains(o.busy, resolved) || strings.Contains(strings.ToLower(printed), "resource busy") && len(o.busy) == 0 {
			notes = append(notes, s.name+" has unsaved changes in the editor, so a command cannot delete, move or replace it. Use edit_file, or ask the user to save it.")
		}
		if note := o.forward(ctx, s); note != "" {
			notes = append(notes, note)
		}
	}
	var names []string
	for _, b := range o.unseen {
		names, unseen = append(names, o.view.name(b.resolved)), append(unseen, b.path)
		if stampAt(b.resolved) != o.onDisk[b.resolved] {
			notes = append(notes, o.view.name(b.resolved)+" changed on disk, but not in the editor, since the command did not see the unsaved text there. "+
				"The user's next save would overwrite that change: make it with edit_file too, or tell the user.")
		}
	}
	if len(names) > 0 {
		notes = append(notes, fmt.Sprintf("The command saw the disk, and not the unsaved text in the editor, of: %s.", text.Brief(strings.Join(names, ", "), 1000)))
	}
	return notes, unseen
}

// forward merges what the command wrote to a shadow into the buffer, in which the
// user may have typed meanwhile.
func (o *overlay) forward(ctx context.Context, s *state) (note string) {
	data, info, err := target{resolved: o.shadows[s.resolved], folder: o.dir}.read()
	if err == nil && info.Mode().Perm() != s.info.Mode().Perm() {
		// A mode is no part of a buffer.
		before, _ := s.snapshot()
		if s.inRoot(func(root *os.Root, name string) error { return root.Chmod(name, info.Mode().Perm()) }) == nil {
			after, uncovered := s.snapshot()
			o.view.addDelta(Delta{Path: storedPath(s.resolved), Before: before, After: after, Uncovered: uncovered})
		}
	}
	written, _, isText := text.Decode(data)
	switch {
	case err != nil || !isText:
		return fmt.Sprintf("What the command wrote to %s was not applied: the file has unsaved changes in the editor, and the new content is not text or too large.", s.name)
	case written == s.text:
		return ""
	}
	_, err = o.view.WithSecrets().Apply(ctx, Rewrite(s.resolved, func(now string) (string, error) {
		if merged, ok := text.Merge(s.text, now, written); ok {
			return merged, nil
		}
		return "", fault.New(fault.Stale, "the user has changed the same lines meanwhile. Read it, and run the command again")
	}))
	if err != nil {
		return fmt.Sprintf("What the command wrote to %s was not applied: %v.", s.name, err)
	}
	return fmt.Sprintf("The command's change to %s is in the editor, with the user's unsaved changes.", s.name)
}
