package workspace

import (
	"context"
	"slices"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/command/shell"
)

// Commands runs a checkout's commands: the runner confines each, and the journal records what it
// writes. The runner also says what a command would need the user's yes for.
type Commands struct {
	*command.Runner
	journal *changes.Journal
}

// An Output is what a command did.
type Output struct {
	shell.Result
	Text   string   // what it printed, as a terminal would show it
	Errors string   // its standard error, which is apart from Text only if it had a feed
	Notes  []string // what else the model should know

	Unrecorded uint64 // see [changes.Recording.Unrecorded]

	command.Hindrance // if its bounds made it fail
	command.Unseen
}

// Run runs a command, and ends its children with it. If the command did not end
// by itself, the error says why, and the output is what it had printed by then.
func (c *Commands) Run(ctx context.Context, cmd command.Command) (Output, error) {
	shadows := c.Shadow(cmd)
	defer shadows.Close()
	confinement := c.Confine(cmd, shadows)
	recording := c.journal.Record(ctx, confinement)
	running, err := confinement.Start(recording.Observer)
	if err != nil {
		recording.Finish()
		return Output{}, err
	}
	result := running.Wait(ctx, cmd.Timeout)
	printed := running.Output()
	errors := running.Errors()
	complaints := text.Ends(printed+errors, 40<<10, "") // where it would say what stopped it

	// The confinement may still change a new repository, and undo must know the final state.
	gitNotes := confinement.Finish()
	recording.Finish()
	forwardNotes := shadows.Forward(ctx, complaints, c.journal.Chmod)
	unseen, unsavedNotes := shadows.Unshown()
	hindrance, hindranceNotes := confinement.Explain(complaints, result.Status != 0 || result.PipedStatus() != 0)

	out := Output{
		Text:       printed,
		Errors:     errors,
		Result:     result,
		Notes:      slices.Concat(gitNotes, forwardNotes, unsavedNotes, confinement.MovedPorts(), hindranceNotes),
		Hindrance:  hindrance,
		Unseen:     unseen,
		Unrecorded: recording.Unrecorded(),
	}
	switch result.Ending {
	case shell.Lingered:
		out.Notes = append(out.Notes, "The command left processes running, and they were ended.")
	case shell.TimedOut:
		err = fault.Breakdown(fault.Timeout, "the command was ended after %s, with its children. It gets no input, so it must not wait for any. If it is only slow, run less at once or raise timeout", text.Duration(cmd.Timeout))
	case shell.Flooded:
		err = fault.New(fault.TooLarge, "the command was ended after 1 GB of output. Make it print less")
	case shell.Cancelled:
		err = ctx.Err()
	case shell.Exited:
	}
	return out, err
}
