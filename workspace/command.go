package workspace

import (
	"context"
	"io/fs"
	"path/filepath"

	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/command/shell"
)

// An Output is what a command did.
type Output struct {
	Text   string // the start and the end of what it printed
	Status int
	Notes  []string // what else the model should know

	// If its bounds made it fail: what a second run would need, and what it has had.
	Needs   []permission.Need
	Granted []permission.Grant
	Barred  []string // the files that it tried to write, and that no yes opens

	// Unsaved are the paths of the buffers whose text the command did not see.
	Unsaved []string
}

// A recorder works out what a command changed.
type recorder interface{ finish() []Delta }

// Run runs a command, and ends its children with it. If the command did not end
// by itself, the error says why, and the output is what it had printed by then.
func (v *View) Run(ctx context.Context, c command.Command) (Output, error) {
	overlay := v.newOverlay(sandbox.Probe().Level >= sandbox.Mounts && c.Git < command.GitWrites)
	defer overlay.close()
	confinement := v.shared.runner.Confine(c, v.site(overlay))
	var (
		changes  recorder
		observer sandbox.Observer
	)
	if confinement.Watched() {
		tracker := newTracker(v, confinement, overlay)
		changes, observer = tracker, tracker
	} else if !c.ReadOnly {
		changes = v.scan(ctx)
	}
	running, err := confinement.Start(observer)
	if err != nil {
		return Output{}, fault.Breakdown(fault.Failed, "the command could not be started: %v", err)
	}
	result := running.Wait(ctx, c.Timeout)
	out := Output{Text: running.Output(), Status: result.Status, Notes: confinement.Finish()}
	if changes != nil {
		for _, d := range changes.finish() {
			v.adopt(d)
			v.addDelta(d)
		}
	}

	notes, unsaved := overlay.collect(ctx, out.Text)
	hindrance := confinement.Explain(out.Text, out.Status != 0)
	out.Notes = append(append(out.Notes, notes...), hindrance.Notes...)
	out.Unsaved = unsaved
	out.Needs = hindrance.Needs
	out.Granted = hindrance.Granted
	out.Barred = hindrance.Barred
	switch result.Ending {
	case shell.Lingered:
		out.Notes = append(out.Notes, "The command left processes running, and they were ended.")
	case shell.TimedOut:
		err = fault.Breakdown(fault.Timeout, "the command was ended after %v, with its children. It gets no input, so it must not wait for any. If it is only slow, run less at once or raise timeout", c.Timeout)
	case shell.Flooded:
		err = fault.New(fault.TooLarge, "the command was ended after 1 GB of output. Make it print less")
	case shell.Cancelled:
		err = ctx.Err()
	case shell.Exited:
	}
	return out, err
}

func (v *View) site(o *overlay) command.Site {
	folders := v.ws.Folders()
	return command.Site{
		Folders: folders, Private: v.rules.Private, Protected: v.protectedPaths(folders), Shadows: o.shadows,
		Protects: func(resolved string) bool { return v.protected(folders, resolved) },
	}
}

// protectedPaths finds what the user's globs protect. That takes a walk, so only
// those who have such globs pay for it.
func (v *View) protectedPaths(folders []string) []string {
	if len(v.rules.Protected) == 0 {
		return nil
	}
	var found []string
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			protected := err == nil && path != folder && entry.Type()&fs.ModeSymlink == 0 && v.protected(folders, path)
			if protected {
				found = append(found, path)
			}
			if err == nil && entry.IsDir() && (protected || entry.Name() == ".git") {
				return fs.SkipDir
			}
			return nil
		})
	}
	return found
}
