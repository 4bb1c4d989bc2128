package workspace

import (
	"context"
	"slices"
	"strings"

	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/command/shell"
)

// A Process is a command that runs in the background. It may outlive its checkout, but not
// the checkout's store.
type Process struct {
	confinement *command.Confinement
	recording   *changes.Recording
	running     *shell.Command
	ctx         context.Context
	kill        context.CancelFunc
}

// Start starts a command that has no timeout, and returns notes for the model. It sees
// the disk, since a copy of an unsaved buffer would soon be out of date. The caller must
// call [Process.Wait].
func (c *Commands) Start(cmd command.Command) (p *Process, notes []string, err error) {
	shadows := c.ShadowNothing()
	confinement := c.Confine(cmd, shadows)
	recording := c.journal.RecordBackground(confinement)
	running, err := confinement.Start(recording.Observer)
	if err != nil {
		recording.Finish()
		return nil, nil, err
	}
	ctx, kill := context.WithCancel(context.Background())
	_, notes = shadows.Unshown()
	return &Process{confinement: confinement, recording: recording, running: running, ctx: ctx, kill: kill}, notes, nil
}

// Wait waits until the process and its children are gone. It returns a phrase for how
// that came about, and what they changed.
func (p *Process) Wait() (ending string, deltas []changes.Delta) {
	defer p.kill()
	result := p.running.Serve(p.ctx)
	p.confinement.Finish()
	deltas = p.recording.FinishBackground()
	if result.Ending == shell.Flooded {
		return "was ended after 1 GB of output", deltas
	}
	return "has ended:\n" + result.Report(), deltas
}

// Kill makes Wait end the process.
func (p *Process) Kill() { p.kill() }

// Output returns what the process has printed since the last call,
// which ports it was given in place of others, and what it has been refused.
func (p *Process) Output() string {
	printed := p.running.Output()
	for _, note := range slices.Concat(p.confinement.MovedPorts(), p.confinement.Refusals()) {
		printed = strings.TrimSuffix(printed, "\n") + "\n" + note + "\n"
	}
	return printed
}
