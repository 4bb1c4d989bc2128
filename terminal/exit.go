// Package terminal is the door for a person, or a script, at a command line. It prints the
// presenter's rows or the raw events, and gives a run what is typed.
package terminal

import (
	"errors"
	"fmt"
	"os"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
)

// Exit statuses, other than those of a run.
const (
	exitFailure = 1
	exitUsage   = 2
)

// An exitError ends the program with a status, and with a message unless err is nil.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

// ErrCancelled ends the program as Ctrl+C does.
var ErrCancelled = exitError{status: exitStatus(event.Cancelled)}

// Failure marks an error as no fault of the command line or the settings.
func Failure(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitFailure, err}
}

// Exit says what went wrong, if anything did, and returns the program's exit status. An
// error means bad usage or settings, unless it is a [Failure], the store's, or a run's.
func Exit(err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[exitError](err)
	switch {
	case ok:
	case errors.Is(err, session.ErrStore):
		exit = exitError{exitFailure, err}
	default:
		exit = exitError{exitUsage, err}
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "agentd:", text.Visible(exit.err.Error()))
	}
	return exit.status
}

func exitStatus(stop event.Stop) int {
	switch stop {
	case event.Completed:
		return 0
	case event.StepLimit, event.TurnLimit, event.CostLimit:
		return 3
	case event.Stuck, event.NoPlan, event.Unverified:
		return 4
	case event.Saved:
		return 5
	case event.TimedOut:
		return 124
	case event.Cancelled:
		return 130
	default:
		return exitFailure
	}
}
