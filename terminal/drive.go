package terminal

import (
	"context"
	"strings"
	"time"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
)

// Drive sees one run through, or its attempts, and returns its exit status as an error.
func Drive(ctx context.Context, a *agent.Agent, req agent.Request, view Printer) error {
	if req.Attended {
		defer func() { standardInput().leaveTerminal() }()
	}
	result, late, err := attend(ctx, a, req, view, &keyboard{tray: &tray{}})
	if err != nil {
		return err
	}
	if late != "" {
		Complain("the run had ended, so this was not sent: " + late + "\nTo follow up: agentd run --resume " + result.Session + " TEXT")
	}
	if req.Isolated || req.Resolve || req.Session != "" {
		advise(view, NextForCopy(a, result.Session))
	}
	if status := exitStatus(result.Stop); status != 0 {
		return exitError{status: status}
	}
	return nil
}

// attend prints a run's events, and gives it what is typed. It
// also returns what was typed too late for the run.
func attend(ctx context.Context, a *agent.Agent, req agent.Request, view Printer, keys *keyboard) (result *event.Result, late string, err error) {
	if req.Attempts != nil {
		result, err = attendAttempts(ctx, a, req, view)
		return result, "", err
	}
	run, err := a.Start(ctx, req)
	if err != nil {
		return nil, "", err
	}
	keys.run = run
	if keys.commands != nil {
		keys.commands.state.Session = run.Session()
	}
	if req.Attended {
		keys.lines = typedLines()
	}
	if screen, ok := view.(*Screen); ok {
		screen.thought.attended = req.Attended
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
	<-run.Done()
	select {
	case <-shown:
		return run.Result(), strings.Join(keys.late, "\n"), nil
	case <-time.After(time.Second):
		return run.Result(), "", nil
	}
}

func relay(run *agent.Run, view Printer, keys *keyboard) {
	events := make(chan event.Event)
	go func() {
		defer close(events)
		for e := range run.Events() {
			events <- e
		}
	}()
	var asked *present.Question
	clock := time.NewTicker(redrawTime)
	defer clock.Stop()
	for {
		select {
		case <-clock.C:
			if screen, ok := view.(*Screen); ok {
				screen.tick()
			}
		case line, ok := <-keys.lines:
			keys.typed(line, ok)
		case e, ok := <-events:
			if !ok {
				return
			}
			patch := run.View().Show(e)
			questionChanged := patch.Status != nil && patch.Status.Question != asked
			if questionChanged {
				asked = patch.Status.Question
				keys.withdraw()
			}
			if view.Print(e, patch) != nil {
				run.Stop() // nobody is reading
			}
			if questionChanged && asked != nil {
				keys.ask(asked)
			}
		}
	}
}
