package config

import (
	"fmt"
	"slices"
	"time"

	"agentd/internal/script"
)

// The events that hooks can be set for.
const (
	BeforeCall = "before_call"
	AfterCall  = "after_call"
	BeforeStop = "before_stop"
	Notify     = "notify"
)

// Hooks is the [hooks] table. Its lists add up, so that a project's hooks do not turn the user's off.
type Hooks struct {
	BeforeCall []string `key:"before_call" merge:"append"`
	AfterCall  []string `key:"after_call" merge:"append"`
	BeforeStop []string `key:"before_stop" merge:"append"`
	Notify     []string `key:"notify" merge:"append"`

	Timeout     time.Duration `key:"timeout" min:"1"`
	StopTimeout time.Duration `key:"stop_timeout" min:"1"` // for before_stop, which is often the test suite
}

// A Hook is one shell command of the user's, and when it runs.
type Hook struct{ Event, Command string }

// For returns the hooks of some events, in order. One that two layers set runs once.
func (h Hooks) For(events ...string) []Hook {
	var hooks []Hook
	for _, event := range events {
		for _, command := range h.commandsFor(event) {
			if hook := (Hook{event, command}); !slices.Contains(hooks, hook) {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// All returns the hooks of every event.
func (h Hooks) All() []Hook { return h.For(BeforeCall, AfterCall, BeforeStop, Notify) }

func (h Hooks) commandsFor(event string) []string {
	switch event {
	case BeforeCall:
		return h.BeforeCall
	case AfterCall:
		return h.AfterCall
	case BeforeStop:
		return h.BeforeStop
	}
	return h.Notify
}

// HooksIn returns the hooks that the text of a valid settings file sets.
func HooksIn(source string) []Hook {
	var settings Settings
	if l, err := parseLayer("", []byte(source)); err == nil {
		_ = l.applyTo(&settings)
	}
	return settings.Hooks.All()
}

// checkHooks finds a slip in the syntax now. The shell would exit with 2 for it, which means no.
func checkHooks(commands []string) error {
	for i, command := range commands {
		if command == "" {
			return fmt.Errorf("entry %d is empty", i+1)
		}
		if err := script.Parse(command, "", "").Err; err != nil {
			return fmt.Errorf("entry %d is not a valid shell command: %w", i+1, err)
		}
	}
	return nil
}
