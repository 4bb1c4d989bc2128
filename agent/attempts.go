package agent

import (
	"context"
	"errors"
	"iter"
)

// Attempts ask for the same task to be tried several times.
type Attempts struct {
	Count  int
	Models []string
	InTurn bool // one after another, from cheap to dear
}

// A Contest is the attempts at one task.
type Contest struct{}

// StartAttempts begins the attempts of a request.
func (a *Agent) StartAttempts(context.Context, Request) (*Contest, error) {
	return nil, errors.ErrUnsupported
}

// Runs yields each attempt as it starts.
func (c *Contest) Runs() iter.Seq[*Run] { return func(func(*Run) bool) {} }

// Winner waits until all attempts have ended, and returns the best.
func (c *Contest) Winner() *Run { return nil }

// Stop stops all attempts.
func (c *Contest) Stop() {}
