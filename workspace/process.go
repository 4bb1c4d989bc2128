package workspace

import (
	"context"
	"fmt"
	"strings"

	"agentd/internal/fault"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/command/shell"
)

// A Process is a command that runs in the background. It may outlive its view, but not
// the view's journal.
type Process struct {
	view        *View
	confinement *command.Confinement
	command     *shell.Command
	changes     recorder // nil if it can change nothing
	ctx         context.Context
	kill        context.CancelFunc
}

// Start starts a command that has no timeout, and returns notes for the model. It sees
// the disk, since a copy of an unsaved buffer would soon be out of date. The caller must
// call [Process.Wait].
func (v *View) Start(c command.Command) (p *Process, notes []string, err error) {
	unannounced := *v // an intent belongs to the call that is running
	unannounced.rules.Intend = nil
	v = &unannounced
	overlay := v.newOverlay(false)
	p = &Process{view: v, confinement: v.shared.runner.Confine(c, v.site(overlay))}
	var observer sandbox.Observer
	if p.confinement.Watched() {
		tracker := newTracker(v, p.confinement, overlay)
		p.changes, observer = tracker, tracker
	} else if !c.ReadOnly {
		p.changes = unwatched(v.dir)
	}
	if p.command, err = p.confinement.Start(observer); err != nil {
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
	p.confinement.Finish()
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

// Output returns the start and the end of what the process has printed since the last call,
// and what it has been refused.
func (p *Process) Output() string {
	printed := p.command.Output()
	for _, note := range p.confinement.Refusals() {
		printed = strings.TrimSuffix(printed, "\n") + "\n" + note + "\n"
	}
	return printed
}
