package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"agentd/agent"
	"agentd/agent/session"
)

// Converse takes one task after another from the terminal, all in one session.
func Converse(ctx context.Context, a *agent.Agent, req agent.Request, view Printer) error {
	signal.Reset(os.Interrupt) // from here on, Ctrl+C ends only what is going on
	style := styleFor(os.Stderr)
	fmt.Fprintln(os.Stderr, style.paint(faint, "Say what to do. Type while the agent works to steer it. Ctrl+C stops it; Ctrl+D leaves."))
	fmt.Fprintln(os.Stderr, style.paint(faint, "To add an image, drop it here or type /attach FILE."))
	attached := &tray{files: req.Context}
	for ok := true; ok; {
		turn, stop := signal.NotifyContext(ctx, os.Interrupt)
		if req.Prompt == "" {
			req.Prompt, ok = readLine(turn, "\n"+style.paint(bold, "> "))
			req.Prompt = attached.take(withRest(req.Prompt))
		}
		if ok && req.Prompt != "" {
			req.Context = attached.files
			attached.empty()
			result, late, err := attend(turn, a, req, view, attached)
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
