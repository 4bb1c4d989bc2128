package workspace

import (
	"context"
	"os"
	"time"

	"agentd/internal/fault"
	"agentd/workspace/internal/sandbox"
	"agentd/workspace/internal/shell"
)

// A Command is a shell script to run in the view's folder.
type Command struct {
	Script  string
	Timeout time.Duration

	ReadOnly   bool // it is known to change nothing, and is held to that
	Approved   bool // the user has allowed it, so it may use their credentials
	Unconfined bool // the user lets it run outside the sandbox
	Git        GitUse
	WorkTree   bool // it is only git, which may write all of its work tree, of which the workspace may be a part
}

// GitUse is the most that a command is permitted to do with git.
type GitUse int

// The uses of git.
const (
	NoGit GitUse = iota
	GitReads
	GitWrites     // all of .git but its hooks and its configuration
	GitConfigures // those too
)

// An Output is what a command did.
type Output struct {
	Text   string // the start and the end of what it printed
	Status int
	Notes  []string // what else the model should know

	// Stopped says what the sandbox kept the command from doing, if that made it fail.
	Stopped string

	// Unsaved are the paths of the buffers whose text the command did not see.
	Unsaved []string
}

// A recorder works out what a command changed.
type recorder interface{ finish() []Delta }

// Run runs a command, and ends its children with it. If the command did not end
// by itself, the error says why, and the output is what it had printed by then.
func (v *View) Run(ctx context.Context, c Command) (Output, error) {
	argv, err := shell.Argv(c.Script)
	if err != nil {
		return Output{}, err
	}
	support := sandbox.Probe()
	jail := v.confine(c, support.Level)
	overlay := v.newOverlay(support.Level >= sandbox.Mounts && c.Git < GitWrites)
	defer overlay.close()
	spec := &jail.spec
	spec.Argv, spec.Overlays = argv, overlay.shadows

	var changes recorder
	if !c.ReadOnly {
		if changes = v.watchWrites(support, jail, overlay); changes == nil {
			changes = v.scan(ctx)
		}
	}
	command, err := shell.Start(&v.shared.starter, *spec)
	if err != nil {
		return Output{}, fault.Breakdown(fault.Failed, "the command could not be started: %v", err)
	}
	result := command.Wait(ctx, c.Timeout)
	if changes != nil {
		for _, d := range changes.finish() {
			v.adopt(d)
			v.addDelta(d)
		}
	}

	out := Output{Text: command.Output(), Status: result.Status}
	out.Notes, out.Unsaved = overlay.collect(ctx, out.Text)
	jail.explain(&out)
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

// watchWrites has a witness see the jail's command, or returns nil if none can. Tracing
// forbids gaining privileges, which would break sudo outside the sandbox.
func (v *View) watchWrites(support sandbox.Support, j *jail, o *overlay) recorder {
	if !support.Trace || !j.spec.Confined && len(o.shadows) == 0 && os.Geteuid() != 0 {
		return nil
	}
	w := newWitness(v, j, o)
	j.spec.Observer = w
	return w
}
