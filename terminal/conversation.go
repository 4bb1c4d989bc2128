package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/session"
)

// Converse takes one task after another from the terminal, all in one session. The sources are
// those of the agent's settings.
func Converse(ctx context.Context, a *agent.Agent, sources config.Sources, req agent.Request, view Printer) error {
	signal.Reset(os.Interrupt) // from here on, Ctrl+C ends only what is going on
	// A line that is begun during a run can still be erased after it.
	defer standardInput().leaveTerminal()
	style := styleFor(os.Stderr)
	fmt.Fprintln(os.Stderr, style.paint(faint, "Say what to do. Type while the agent works to steer it. Ctrl+C stops it; Ctrl+D leaves."))
	fmt.Fprintln(os.Stderr, style.paint(faint, "To add an image, drop it here or type /attach FILE."))
	fmt.Fprintln(os.Stderr, style.paint(faint, "To switch, type /model NAME or /effort LEVEL."))
	attached := &tray{files: req.Context}
	switched := &switches{agent: a, sources: sources}
	for ok := true; ok; {
		turn, stop := signal.NotifyContext(ctx, os.Interrupt)
		if req.Prompt == "" {
			req.Prompt, ok = readLine(turn, "\n"+style.paint(bold, "> "))
			req.Prompt = attached.take(switched.take(withRest(req.Prompt)))
		}
		if ok && req.Prompt != "" {
			req.Context = attached.files
			req.Settings = switched.chosen
			attached.empty()
			result, late, err := attend(turn, a, req, view, &keyboard{tray: attached, switches: switched})
			req.Prompt = late
			switch {
			case err == nil:
				req.Session = result.Session
			case req.Session == "" || errors.Is(err, session.ErrStore):
				stop()
				return err
			default:
				Complain(err.Error())
			}
		}
		if turn.Err() != nil {
			attached.empty()
			standardInput().dropBegun() // as Ctrl+C has dropped the rest of that line
		}
		stop()
		if ctx.Err() != nil {
			return errCancelled
		}
	}
	if req.Session != "" {
		fmt.Fprintln(os.Stderr, style.paint(faint, "To go on later: agentd run --resume "+req.Session+" TASK"))
	}
	return nil
}
