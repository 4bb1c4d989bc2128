package tool

import (
	"context"
	"maps"

	"agentd/workspace/changes"
)

// Checks is what the checks of an autonomous run have in common. It has their results for as long
// as nothing changes. Calls that use it never run side by side.
type Checks struct {
	MayChange bool                   // the task is to change the tests or the check
	Deltas    func() []changes.Delta // what the agent has done since the user's prompt

	mark    changes.Mark
	results map[runKey]Result
}

type runKey struct {
	command string
	files   string // those that were put back for it, if any
}

// Look forgets the results if anyone has changed a file. It comes before a check runs.
func (c *Checks) Look(ctx context.Context, env Env) {
	if mark := env.Changes.Mark(ctx); !mark.Equal(c.mark) {
		c.mark = mark
		c.Forget()
	}
}

// Forget is for a call that may have changed anything, also beyond the files.
func (c *Checks) Forget() { clear(c.results) }

// Wrote takes in what a check has written itself, which outdates the results of the others alone.
func (c *Checks) Wrote(env Env, command string, deltas []changes.Delta) {
	if env.Changes.Amend(c.mark, deltas) {
		maps.DeleteFunc(c.results, func(key runKey, _ Result) bool { return key.command != command })
	}
}

// Keep takes the result of a check that the model has run as a command.
func (c *Checks) Keep(env Env, command string, out Result) {
	c.keep(env, runKey{command: command}, out)
}

func (c *Checks) keep(env Env, key runKey, out Result) {
	// A server may answer otherwise the next time, and so may the user.
	if out.ExitCode == nil || len(out.Needs) > 0 || env.Processes.AnyRunning() {
		return
	}
	if c.results == nil {
		c.results = map[runKey]Result{}
	}
	c.results[key] = out
}

// once returns the result that is kept, or else runs the check.
func (c *Checks) once(env Env, key runKey, run func() (Result, error)) (Result, error) {
	if out, isKept := c.results[key]; isKept {
		out.Text = "[Not run again, since nothing has changed. This is its last result]\n" + out.Text
		out.Culprit = ""
		return out, nil
	}
	out, err := run()
	if err == nil {
		c.keep(env, key, out)
	}
	return out, err
}
