package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/terminal"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TASK]",
		Short: "Work on a task in the current folder",
		Long: `Work on a task in the current folder until it is done. Ctrl+C stops the run,
and a line that you type steers it. With no task, it is a conversation.

Commands run in a sandbox. In a terminal you are asked before one goes beyond it,
and without a terminal that is refused.

What is piped in is the task, or comes with it, and may be an image. /NAME runs a
command of your own. In a conversation, /attach FILE adds a file to your next
message, and so does an image that you drop onto the terminal. /model NAME and
/effort LEVEL switch for the tasks that follow.

With --auto it plans, works and checks with nobody watching, and ends with a report.

Exit status: 0 completed, 1 the model or agentd failed, 2 bad usage or settings,
3 a limit was reached, 4 stuck or not verified, 5 saved, 124 timeout,
130 cancelled.`,
		Example: `  agentd run "make the failing test pass"
  agentd run --auto --check-may-change --max-cost 2 "move the tests to the new API"
  git diff | agentd run "review this"
  agentd run --attach shot.png --effort high "why is the menu cut off?"
  agentd run --resume last "now add a test for the empty list"
  agentd run --approval read-only --quiet "where is the config parsed?"`,
	}
	flags, dir := cmd.Flags(), dirFlag(cmd)
	var req agent.Request
	flags.StringVar(&req.Session, "resume", "", "continue the session `ID`, or last; the task is then optional")
	flags.DurationVar(&req.Timeout, "timeout", 0, "stop after this long, such as 10m")
	flags.BoolVar(&req.Auto, "auto", false, "work through a plan with nobody watching")
	flags.BoolVar(&req.CheckMayChange, "check-may-change", false, "with --auto, the task is to change the tests or the check")
	turns := flags.Int("max-turns", 0, "with --auto, wrap up after `N` turns")
	approval := flags.String("approval", "", "the approval `MODE`: read-only, ask, edits, contained or auto")
	steps := flags.Int("max-steps", 0, "stop after `N` calls to the model; with --auto, end a turn")
	cost := flags.Float64("max-cost", 0, "never spend more than `USD`")
	attached := flags.StringArray("attach", nil, "add a text `FILE` or an image to the task; can be repeated")
	model := flags.String("model", "", "use the model `NAME` of the chosen provider")
	effort := flags.String("effort", "", "how much the model thinks, a `LEVEL`: off, low, medium, high or max")
	asJSON := flags.Bool("json", false, "print one event a line, as JSON")
	quiet := flags.Bool("quiet", false, "print the final answer alone")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var err error
		if req.Context, err = terminal.ReadFiles(*attached); err != nil {
			return err
		}
		if err := terminal.ReadTask(cmd.Context(), args, &req); err != nil {
			return err
		}
		req.Attended = terminal.IsTerminal(os.Stdin) && terminal.IsTerminal(os.Stderr)
		open := len(args) == 0 && req.Prompt == "" && req.Session == ""
		switch {
		case open && !req.Attended:
			return errors.New(`say what to do, as in: agentd run "make the failing test pass"`)
		case !open && req.Prompt == "" && len(req.Context) > 0:
			return errors.New("say what to do with what is attached")
		case flags.Changed("model") && strings.TrimSpace(*model) == "":
			return errors.New("--model needs a name")
		case flags.Changed("effort") && !slices.Contains(config.Efforts(), *effort):
			return fmt.Errorf("--effort must be off, low, medium, high or max, not %q", *effort)
		case flags.Changed("max-turns") && !req.Auto && req.Session == "":
			return errors.New("--max-turns is for a run with --auto. Any other has one turn, which --max-steps limits")
		case req.CheckMayChange && !req.Auto && (req.Session == "" || req.Prompt != ""):
			return errors.New("--check-may-change is for a run with --auto. Any other has no check")
		case flags.Changed("max-turns") && *turns <= 0:
			return errors.New("--max-turns must be more than 0")
		case flags.Changed("timeout") && req.Timeout <= 0:
			return errors.New("--timeout must be more than 0")
		case flags.Changed("max-steps") && *steps <= 0:
			return errors.New("--max-steps must be more than 0")
		}
		settings := map[string]any{}
		set := func(flag string, value any, keys ...string) {
			for _, key := range keys {
				if flags.Changed(flag) {
					settings[key] = value
				}
			}
		}
		set("approval", *approval, "approval", "auto.approval")
		set("max-cost", *cost, "limits.cost", "auto.cost")
		set("model", *model, "model.name")
		set("effort", *effort, "model.effort")
		set("max-steps", *steps, "limits.steps")
		set("max-turns", *turns, "auto.turns")
		var view terminal.Printer = terminal.NewScreen()
		if *asJSON {
			view = terminal.JSON{}
		} else if *quiet {
			view = terminal.Quiet{}
		}
		sources := config.Sources{Flags: settings, Env: config.Env(os.Environ()), Dir: *dir}
		return withAgent(*dir, agent.Options{Settings: sources}, func(a *agent.Agent) error {
			if open {
				return terminal.Converse(cmd.Context(), a, sources, req, view)
			}
			return terminal.Drive(cmd.Context(), a, req, view)
		})
	}
	return cmd
}
