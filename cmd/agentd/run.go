package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/slash"
	"agentd/terminal"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TASK]",
		Short: "Work on a task in the current folder",
		Long: `Work on a task in the current folder until it is done. Ctrl+C stops the run,
and a line that you type steers it. With no task, it opens a conversation, as
agentd alone does.

Commands run in a sandbox. In a terminal you are asked before one goes beyond it,
and without a terminal that is refused.

What is piped in is the task, or comes with it, and may be an image. /NAME runs a
command of your own. During the run, /attach FILE adds a file to your next
message, and so does an image that you drop onto the terminal.

With --plan it changes nothing, and proposes a plan for you to start or revise.
With --auto it plans, works and checks with nobody watching, and ends with a report.
With --isolated it works in a copy of the workspace, and agentd apply merges that.
With --attempts it does both several times, and prints the attempt that wins.

Exit status: 0 completed, 1 the model or agentd failed, 2 bad usage or settings,
3 a limit was reached, 4 stuck or not verified, 5 saved, 124 timeout,
130 cancelled.`,
		Example: `  agentd run "make the failing test pass"
  agentd run --auto --check-may-change --max-cost 2 "move the tests to the new API"
  agentd run --plan "split the parser into two packages"
  agentd run --isolated "upgrade the router"
  agentd run --models small,large --in-turn "fix the flaky test"
  git diff | agentd run "review this"
  agentd run --attach shot.png --effort high "why is the menu cut off?"
  agentd run --resume last "now add a test for the empty list"
  agentd run --approval read-only --quiet "where is the config parsed?"`,
	}
	run := addRunFlags(cmd, "continue the session `ID`, or last; the task is then optional")
	attempts := addAttemptFlags(cmd.Flags())
	asJSON := cmd.Flags().Bool("json", false, "print one event a line, as JSON")
	quiet := cmd.Flags().Bool("quiet", false, "print the final answer alone")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		req := &run.request
		var err error
		if req.Context, err = terminal.ReadFiles(*run.attached); err != nil {
			return err
		}
		if err := terminal.ReadTask(cmd.Context(), args, req); err != nil {
			return err
		}
		if err := attempts.addTo(req); err != nil {
			return err
		}
		req.Attended = isAttended() && req.Attempts == nil
		open := len(args) == 0 && req.Prompt == "" && req.Session == ""
		switch {
		case open && !req.Attended:
			return errors.New(`say what to do, as in: agentd run "make the failing test pass"`)
		case !open && req.Prompt == "" && len(req.Context) > 0:
			return errors.New("say what to do with what is attached")
		}
		if err := run.check(); err != nil {
			return err
		}
		var view terminal.Printer = terminal.NewScreen()
		if *asJSON {
			view = terminal.JSON{}
		} else if *quiet {
			view = terminal.Quiet{}
		}
		if open {
			return converse(cmd.Context(), run, view)
		}
		return withAgent(*run.dir, agent.Options{Settings: run.sources()}, func(a *agent.Agent) error {
			if err := slash.CheckMessage(a, req.Prompt); err != nil {
				return err
			}
			return terminal.Drive(cmd.Context(), a, *req, view)
		})
	}
	return cmd
}

// isAttended reports whether there is someone to answer questions.
func isAttended() bool { return terminal.IsTerminal(os.Stdin) && terminal.IsTerminal(os.Stderr) }
