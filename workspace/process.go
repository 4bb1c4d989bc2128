package workspace

import (
	"context"
	"fmt"

	"agentd/internal/fault"
	"agentd/workspace/internal/sandbox"
	"agentd/workspace/internal/shell"
)

// A Process is a command that runs in the background. It may outlive its view, but not
// the view's journal.
type Process struct {
	view    *View
	command *shell.Command
	changes recorder // nil if it can change nothing
	ctx     context.Context
	kill    context.CancelFunc
}

// Start starts a command that has no timeout, and returns notes for the model. It sees
// the disk, since a copy of an unsaved buffer would soon be out of date. The caller must
// call [Process.Wait].
func (v *View) Start(c Command) (p *Process, notes []string, err error) {
	unannounced := *v // an intent belongs to the call that is running
	v, unannounced.rules.Intend = &unannounced, nil
	support := sandbox.Probe()
	jail, overlay := v.confine(c, support.Level), v.newOverlay(false)
	if jail.spec.Argv, err = shell.Argv(c.Script); err != nil {
		return nil, nil, err
	}
	p = &Process{view: v}
	if !c.ReadOnly {
		if p.changes = v.watchWrites(support, jail, overlay); p.changes == nil {
			p.changes = unwatched(v.dir)
		}
	}
	if p.command, err = shell.Start(&v.shared.starter, jail.spec); err != nil {
		return nil, nil, fault.Breakdown(fault.Failed, "the command could not be started: %v", err)
	}
	p.ctx, p.kill = context.WithCancel(context.Background())
	notes, _ = overlay.collect(p.ctx, "")
	return p, notes, nil
}

// unwatched is the [recorder] for a folder in which a process writes unseen. To compare
// would take all that anyone did meanwhile for its work.
type unwatched string

func (dir unwatched) finish() []Delta {
	return []Delta{{Path: storedPath(dir), Uncovered: uncoveredUnseen}}
}

// Wait waits until the process and its children are gone. It returns a phrase for how
// that came about, and what they changed.
func (p *Process) Wait() (ending string, deltas []Delta) {
	defer p.kill()
	result := p.command.Serve(p.ctx)
	if p.changes != nil {
		for _, d := range p.changes.finish() {
			if p.view.journal(&d) {
				deltas = append(deltas, d)
			}
		}
	}
	if result.Ending == shell.Flooded {
		return "was ended after 1 GB of output", deltas
	}
	return fmt.Sprintf("has ended:\nexit status %d", result.Status), deltas
}

// Kill makes Wait end the process.
func (p *Process) Kill() { p.kill() }

// Output returns the start and the end of what the process has printed since the last call.
func (p *Process) Output() string { return p.command.Output() }
