package tool

import (
	"context"
	"maps"
	"slices"

	"agentd/agent/tool/original"
	"agentd/workspace/changes"
)

// Checks is what the checks of a run with a plan have in common. It has their results for as long
// as nothing changes. Calls that use it never run side by side.
type Checks struct {
	MayChange bool // the task is to change the tests or the check
	Work      Work

	mark    changes.Mark
	results map[runKey]Result
	wrote   map[string][]string // the names of the files that each command has
	worked  map[string]bool     // and those that calls other than checks have
}

// Work is what the agent has changed. It stands still while a call runs.
type Work interface {
	// Since returns the changes for the user's last prompt, from a step on.
	Since(step int) []changes.Delta
	// Unfinished returns those of the runs just before, which did not complete.
	Unfinished() []changes.Delta
}

// Differences returns how the files differ from what the user had. To say "go on" after a run that
// did not complete accepts none of its changes.
func (c *Checks) Differences(env Env) []changes.Difference {
	return env.Changes.NetAfter(c.Work.Unfinished(), c.Work.Since(0))
}

// deltas returns the changes that [Checks.Differences] sums up.
func (c *Checks) deltas() []changes.Delta { return slices.Concat(c.Work.Unfinished(), c.Work.Since(0)) }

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

// Wrote takes in what a check has written itself. That outdates the result of another, unless
// the file is new or ignored, or the other writes it too, as they do a report.
func (c *Checks) Wrote(env Env, command string, deltas []changes.Delta) {
	env.Changes.Amend(c.mark, deltas)
	if c.wrote == nil {
		c.wrote = map[string][]string{}
	}
	for _, d := range changes.Net(deltas) {
		if !slices.Contains(c.wrote[command], d.Name) {
			c.wrote[command] = append(c.wrote[command], d.Name)
		}
		if !d.Ignored && !d.Created {
			maps.DeleteFunc(c.results, func(key runKey, _ Result) bool { return !slices.Contains(c.wrote[key.command], d.Name) })
		}
	}
}

// isWork reports whether a difference is not just what some check writes.
func (c *Checks) isWork(d changes.Difference) bool {
	for _, names := range c.wrote {
		if slices.Contains(names, d.Name) {
			return false
		}
	}
	return true
}

// isOutputOf reports whether a check has written a file, and no call of another kind has.
func (c *Checks) isOutputOf(command string, d changes.Difference) bool {
	return slices.Contains(c.wrote[command], d.Name) && !c.worked[d.Name]
}

// Worked takes in what a call that is no check has written.
func (c *Checks) Worked(deltas []changes.Delta) {
	if c.worked == nil {
		c.worked = map[string]bool{}
	}
	for _, d := range changes.Net(deltas) {
		c.worked[d.Name] = true
	}
}

// HasWork reports whether the files differ by more than what the checks leave behind, such as a log.
func (c *Checks) HasWork(env Env) bool {
	return slices.ContainsFunc(c.Differences(env), func(d changes.Difference) bool { return !d.Ignored && (c.worked[d.Name] || c.isWork(d)) })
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
		out.Text = original.NotRunAgain + out.Text
		out.Culprit = ""
		return out, nil
	}
	out, err := run()
	if err == nil {
		c.keep(env, key, out)
	}
	return out, err
}
