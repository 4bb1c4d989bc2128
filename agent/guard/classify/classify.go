// Package classify puts calls in the guard's terms. The agent and the replay of
// recorded runs share it, so that the replay measures the product's own rules.
package classify

import (
	"time"

	"agentd/agent/guard"
	"agentd/internal/script"
)

// LeastError is the fewest bytes in which a command can say what went wrong. To fail
// in silence twice is not to fail in the same way.
const LeastError = 8

// Command returns the class of a command, going by its words.
func Command(s *script.Script) guard.Class {
	switch s.Purpose() {
	case script.Explore:
		return guard.Exploration
	case script.Status:
		return guard.Status
	case script.Check:
		return guard.Validation
	default:
		return guard.Other
	}
}

// Outcome returns the class of a finished call. What it did counts for more than its name.
func Outcome(named guard.Class, changed, ran bool) guard.Class {
	switch {
	case changed:
		return guard.Mutation
	case !ran && named == guard.Validation:
		return guard.Other
	}
	return named
}

// Wait returns a pause if it is long enough to be a wait for something, and else 0.
func Wait(pause time.Duration) time.Duration {
	if pause < time.Second {
		return 0
	}
	return pause
}

// HasEffect reports whether a command may change things that leave no trace in the
// workspace, as one does that installs a package or starts a service.
func HasEffect(s *script.Script) bool {
	return s.Purpose() == script.Unknown || s.Purpose() == script.Change
}
