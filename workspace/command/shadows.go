package command

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// Shadows show unsaved buffers to one command. The text of each is put in a
// shadow file, which the sandbox mounts over the real one. What the command writes
// to a shadow goes on to the buffer, and the disk stays as the user left it.
type Shadows struct {
	files   *files.Tree
	dir     string                   // holds the shadows; "" until there is one
	mounts  map[string]string        // the path of each shadow, by the real path of its file
	shown   map[string]*buffers.File // what was put in them
	unshown []unshownBuffer
	busy    []string // the command tried to remove or rename these

	showsTyping   bool            // some shadow has unsaved text of the user's
	withoutTyping []*buffers.File // those from which that was left out
}

// An unshownBuffer is one in whose place the command sees the disk.
type unshownBuffer struct {
	*buffers.Buffer
	stamp disk.Stamp // of the file before the command
}

// A sight is what a command gets to see of the unsaved buffers.
type sight int

const (
	diskOnly sight = iota
	agentsEdits
	wholeBuffers
)

// Shadow shadows every unsaved buffer that it can. A git that writes is shown the agent's edits
// alone, since it would commit the user's typing. The caller must close the result.
func (r *Runner) Shadow(command Command) *Shadows {
	switch {
	case command.In != nil:
		return &Shadows{files: r.files} // the copy has the unsaved text
	case sandbox.Probe().Level < sandbox.Mounts:
		return r.newShadows(diskOnly)
	case command.Git >= GitWrites:
		return r.newShadows(agentsEdits)
	}
	return r.newShadows(wholeBuffers)
}

// ShadowNothing is like Shadow for a command that is to see the disk. The result needs no closing.
func (r *Runner) ShadowNothing() *Shadows { return r.newShadows(diskOnly) }

func (r *Runner) newShadows(sight sight) *Shadows {
	s := &Shadows{files: r.files, mounts: map[string]string{}, shown: map[string]*buffers.File{}}
	unsaved := r.files.Overlay().Unsaved(r.files.Folders())
	for _, resolved := range slices.Sorted(maps.Keys(unsaved)) {
		target, err := r.files.Locate(resolved, files.Looking)
		if err != nil {
			continue
		}
		if sight != diskOnly && s.add(target, sight) {
			continue
		}
		s.unshown = append(s.unshown, unshownBuffer{unsaved[resolved], disk.StampAt(resolved)})
	}
	return s
}

// add reports whether a file could be shadowed.
func (s *Shadows) add(target disk.Target, sight sight) bool {
	// A file that has never been saved offers nothing to mount on.
	file, err := s.files.Overlay().Load(target)
	if err != nil || file.Info == nil || !file.Info.Mode().IsRegular() {
		return false
	}
	edited, separable := file.WithoutTyping()
	hasTyping := !separable || !text.Same(edited, file.Text)
	if sight == agentsEdits && hasTyping {
		if onDisk, _, _ := text.Decode(file.Data); !separable || edited == onDisk {
			return false
		}
		file.Text = edited
	}
	if s.dir == "" {
		if s.dir, err = os.MkdirTemp("", "agentd-"); err != nil {
			return false
		}
	}
	shadow := filepath.Join(s.dir, strconv.Itoa(len(s.mounts)))
	if err := os.WriteFile(shadow, file.Encode(file.Text), 0o600); err != nil {
		return false
	}
	if err := os.Chmod(shadow, file.Info.Mode().Perm()); err != nil {
		return false
	}
	s.mounts[target.Path] = shadow
	s.shown[target.Path] = file
	if hasTyping && sight == agentsEdits {
		s.withoutTyping = append(s.withoutTyping, file)
	} else if hasTyping {
		s.showsTyping = true
	}
	return true
}

// Close removes the shadows.
func (s *Shadows) Close() {
	if s.dir != "" {
		_ = os.RemoveAll(s.dir)
	}
}

// Covers reports whether the file at a real path has a shadow.
func (s *Shadows) Covers(resolved string) bool { return s.mounts[resolved] != "" }

// Rule deals with a write that starts from a shadowed file or its folder, and reports
// false for any other.
func (s *Shadows) Rule(a sandbox.Attempt) (ruling sandbox.Ruling, handled bool) {
	if a.Op != sandbox.Remove && a.Op != sandbox.Rename {
		return sandbox.Proceed, s.Covers(a.Path)
	}
	for path := range s.mounts {
		if path == a.Path || a.Op == sandbox.Rename && paths.Within(a.Path, path) {
			s.busy = append(s.busy, path)
			return sandbox.Busy, true
		}
	}
	return sandbox.Proceed, false
}

// Replace does a rename over a shadowed file, which is how sed -i and many formatters
// save. The system would refuse it, so the new content is put in the shadow.
func (s *Shadows) Replace(a sandbox.Attempt) sandbox.Ruling {
	if a.Exclusive {
		return sandbox.Proceed // the system refuses it, as the program expects
	}
	data, err := a.Caller.Take(a.Path, func(data []byte) bool { return !text.IsBinary(data) })
	if err == nil {
		// The command can reach the shadows' folder, so a link out of there is not followed.
		err = s.shadowOf(a.To).InRoot(func(root *os.Root, name string) error { return root.WriteFile(name, data, 0o600) })
	}
	if err != nil {
		s.busy = append(s.busy, a.To)
		return sandbox.Busy
	}
	return sandbox.Done
}

func (s *Shadows) shadowOf(resolved string) disk.Target {
	return disk.Target{Path: s.mounts[resolved], Folder: s.dir}
}

// Forward passes an ended command's writes on to the buffers, and returns notes for the model.
// A mode is no part of a buffer, so chmod is called to set a new one on disk.
func (s *Shadows) Forward(ctx context.Context, printed string, chmod func(disk.Target, fs.FileMode)) (notes []string) {
	// Where writes are not watched, only what the command printed tells that it met a mount.
	anyMayBeBusy := len(s.mounts) > 0 && len(s.busy) == 0 && strings.Contains(strings.ToLower(printed), "resource busy")
	for _, resolved := range slices.Sorted(maps.Keys(s.mounts)) {
		file := s.shown[resolved]
		if anyMayBeBusy || slices.Contains(s.busy, resolved) {
			notes = append(notes, file.Name+" has unsaved changes in the editor, so a command cannot delete, move or replace it. Use a file tool, or ask the user to save it.")
		}
		if note := s.forwardOne(ctx, file, chmod); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

// forwardOne merges what the command wrote to a shadow into the buffer, in which the
// user may have typed meanwhile.
func (s *Shadows) forwardOne(ctx context.Context, shown *buffers.File, chmod func(disk.Target, fs.FileMode)) (note string) {
	data, info, err := s.shadowOf(shown.Path).Read()
	if err == nil && info.Mode().Perm() != shown.Info.Mode().Perm() {
		chmod(shown.Target, info.Mode().Perm())
	}
	written, _, isText := text.Decode(data)
	if err != nil || !isText {
		return fmt.Sprintf("What the command wrote to %s was not applied: the file has unsaved changes in the editor, and the new content is not text or too large.", shown.Name)
	}
	if written == shown.Text {
		return ""
	}
	merge := files.Rewrite(shown.Path, func(now string) (string, error) {
		if merged, ok := text.Merge(shown.Text, now, written); ok {
			return merged, nil
		}
		return "", fault.New(fault.Stale, "the user has changed the same lines meanwhile. Read it, and run the command again")
	})
	if _, err := s.files.WithSecrets().Apply(ctx, merge); err != nil {
		return fmt.Sprintf("What the command wrote to %s was not applied: %v.", shown.Name, err)
	}
	return fmt.Sprintf("The command's change to %s is in the editor, with the other unsaved changes.", shown.Name)
}

// Unseen are the unsaved buffers that a command did not see whole, by the editor's paths.
type Unseen struct {
	Unsaved  []string
	OnlyDisk []string // those of them in which it did not see the agent's edits either
}

// Unshown returns the buffers that the command does not see whole, and notes about them for the model.
func (s *Shadows) Unshown() (unseen Unseen, notes []string) {
	var names []string
	for _, buffer := range s.unshown {
		name := s.files.NameOf(buffer.Path)
		names = append(names, name)
		unseen.OnlyDisk = append(unseen.OnlyDisk, buffer.EditorPath)
		if disk.StampAt(buffer.Path) != buffer.stamp {
			notes = append(notes, name+" changed on disk, but not in the editor, since the command did not see the unsaved text there. "+
				"The user's next save would overwrite that change: make it with a file tool too, or tell the user.")
		}
	}
	if len(names) > 0 {
		notes = append(notes, fmt.Sprintf("The command saw the disk, and not the unsaved text in the editor, of: %s.", text.Brief(strings.Join(names, ", "), 1000)))
	}
	unseen.Unsaved = slices.Clone(unseen.OnlyDisk)
	for _, file := range s.withoutTyping {
		unseen.Unsaved = append(unseen.Unsaved, file.Buffer.EditorPath)
		notes = append(notes, "The command saw your edits, but not the user's unsaved typing, in: "+file.Name+".")
	}
	return unseen, notes
}
