package main

import (
	"context"
	"strings"
	"time"

	"agentd/agent"
)

// drive sees one run through, and returns its exit status as an error.
func drive(ctx context.Context, a *agent.Agent, req agent.Request, view printer) error {
	result, late, err := attend(ctx, a, req, view)
	if err != nil {
		return err
	}
	if late != "" {
		complain("the run had ended, so this was not sent: " + late + "\nTo follow up: agentd run --resume " + result.Session + " TEXT")
	}
	if status := exitStatus(result.Stop); status != 0 {
		return exitError{status: status}
	}
	return nil
}

// attend is the terminal's door: it prints a run's events, and gives it what is typed. It
// also returns what was typed too late for the run.
func attend(ctx context.Context, a *agent.Agent, req agent.Request, view printer) (result *agent.Result, late string, err error) {
	run, err := a.Start(ctx, req)
	if err != nil {
		return nil, "", err
	}
	keys := &keyboard{run: run}
	if req.Attended {
		keys.lines = typedLines()
	}
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		relay(run, view, keys)
	}()
	var timedOut <-chan time.Time
	if req.Timeout > 0 {
		timedOut = time.After(req.Timeout)
	}
	select {
	case <-shown:
	case <-ctx.Done():
	case <-timedOut:
	}
	// A run that was stopped must not wait for a reader that has stopped reading.
	for ; result == nil; _, result = run.Status() {
		select {
		case <-shown:
			_, result = run.Status()
			return result, strings.Join(keys.late, "\n"), nil
		case <-time.After(time.Second):
		}
	}
	return result, "", nil
}

func relay(run *agent.Run, view printer, keys *keyboard) {
	events := make(chan agent.Event)
	go func() {
		defer close(events)
		for event := range run.Events() {
			events <- event
		}
	}()
	for {
		select {
		case line, ok := <-keys.lines:
			keys.typed(line, ok)
		case event, ok := <-events:
			if !ok {
				return
			}
			if _, closed := event.(agent.Answer); closed {
				keys.withdraw()
			}
			if view.print(event) != nil {
				run.Stop() // nobody is reading
			}
			if question, ok := event.(agent.Question); ok {
				keys.ask(question)
			}
		}
	}
}

func exitStatus(stop agent.Stop) int {
	switch stop {
	case agent.Completed:
		return 0
	case agent.StepLimit, agent.TurnLimit, agent.CostLimit:
		return 3
	case agent.Stuck, agent.NoPlan, agent.Unverified:
		return 4
	case agent.Saved:
		return 5
	case agent.TimedOut:
		return 124
	case agent.Cancelled:
		return 130
	default:
		return exitFailure
	}
}
