package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"agentd/agent"
	"agentd/agent/session"
	"agentd/agent/slash"
)

// Converse is the conversation in plain lines, for where package chat has no screen to draw on: a
// dumb terminal, or output that goes to a pipe or is not for a person. Each run gets the timeout
// of the first request, and the first its attachments.
func Converse(ctx context.Context, a *agent.Agent, state slash.State, first agent.Request, view Printer) error {
	signal.Reset(os.Interrupt) // from here on, Ctrl+C ends only what is going on
	// A line that is begun during a run can still be erased after it.
	defer standardInput().leaveTerminal()
	style := styleFor(os.Stderr)
	fmt.Fprintln(os.Stderr, style.paint(faint, "Say what to do. Type while the agent works to steer it. Ctrl+C stops it; Ctrl+D leaves."))
	fmt.Fprintln(os.Stderr, style.paint(faint, "/help lists the commands. To add an image, drop it here or type /attach FILE."))
	attached := &tray{files: first.Context}
	typedCommands := &commands{agent: a, state: state}
	typed := ""
	for ok := true; ok && !typedCommands.exit; {
		turn, stop := signal.NotifyContext(ctx, os.Interrupt)
		typedCommands.ctx = turn
		if typed == "" {
			typed, ok = readLine(turn, "\n"+style.paint(bold, "> "))
			typed = attached.take(withRest(typed))
		}
		before := typedCommands.state.Session
		req := typedCommands.take(typed)
		typed = ""
		if ok && req != nil {
			req.Attended = true
			req.Timeout = first.Timeout
			req.CheckMayChange = req.CheckMayChange || req.Auto && req.Attempts == nil && first.CheckMayChange
			if !req.Compact {
				req.Context = attached.files
				attached.empty()
			}
			result, late, err := attend(turn, a, *req, view, &keyboard{tray: attached, commands: typedCommands})
			typed = late
			switch {
			case err == nil && req.Attempts != nil:
				typedCommands.state.Session = result.Session
				typedCommands.sayHowTheCopyStands()
			case err == nil:
				typedCommands.sayHowTheCopyStands()
			case req.Session == "" && !req.Isolated || errors.Is(err, session.ErrStore):
				stop()
				return err
			default:
				typedCommands.state.Session = before
				Complain(err.Error())
			}
		}
		if turn.Err() != nil {
			attached.empty()
			standardInput().dropBegun() // as Ctrl+C has dropped the rest of that line
		}
		stop()
		if ctx.Err() != nil {
			return ErrCancelled
		}
	}
	if id := typedCommands.state.Session; id != "" {
		fmt.Fprintln(os.Stderr, style.paint(faint, "To go on later: agentd --resume "+id))
	}
	return nil
}
