package agent

import (
	"context"
	"errors"

	"agentd/agent/event"
)

// ErrNothingToApply means that the workspace has all of a copy's work.
var ErrNothingToApply = errors.New("there is nothing to apply")

// Applying says how a copy's work is to be applied.
type Applying struct {
	Branch  string // make this branch, and leave the files alone
	Markers bool   // write a conflict into its file, between markers
}

// Apply merges an isolated session's work into the workspace.
func (a *Agent) Apply(context.Context, string, Applying) (event.Apply, error) {
	return event.Apply{}, errors.ErrUnsupported
}

// Discard removes an isolated session's copy.
func (a *Agent) Discard(string) (event.Discard, error) { return event.Discard{}, errors.ErrUnsupported }

// diffSize returns how much the run's copy differs from the workspace that it was made of.
func (l *launch) diffSize() (files, lines int, err error) { return 0, 0, errors.ErrUnsupported }
