package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/slash"
	"agentd/terminal"
	"agentd/terminal/chat"
)

// addConversation has agentd alone open one.
func addConversation(root *cobra.Command) {
	run := addRunFlags(root, "show the session `ID`, and wait for your next message")
	last := root.Flags().BoolP("continue", "c", false, "do the same with the folder's newest session")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case cmd.Flags().NFlag() == 0 && (!isAttended() || !terminal.IsTerminal(os.Stdout)):
			return cmd.Help()
		case !isAttended():
			return errors.New(`a conversation needs a terminal. Without one, give a task, as in: agentd run --resume last "now add a test"`)
		case *last && run.request.Session != "":
			return errors.New("--continue and --resume do not go together")
		case *last:
			run.request.Session = agent.Last
		}
		var err error
		if run.request.Context, err = terminal.ReadFiles(*run.attached); err != nil {
			return err
		}
		if err := run.check(); err != nil {
			return err
		}
		return converse(cmd.Context(), run, terminal.NewScreen())
	}
}

// converse holds a conversation: on the screen if there is one, or else in plain lines with a printer.
func converse(ctx context.Context, run *runFlags, view terminal.Printer) error {
	req, sources := run.request, run.sources()
	return withAgent(*run.dir, agent.Options{Settings: sources}, func(a *agent.Agent) error {
		settings, _, err := config.Load(sources) // the first run shows any warnings
		if err != nil {
			return err
		}
		if settings.Model.Name == "" {
			return errors.New("no model is chosen. Run `agentd setup` to choose one, or `agentd demo` to see agentd work without one")
		}
		state := slash.State{Switches: slash.Switches{Isolated: req.Isolated}}
		if req.Plan {
			state.Kind = slash.Plan
		} else if req.Auto {
			state.Kind = slash.Auto
		}
		_, forPerson := view.(*terminal.Screen)
		onScreen := forPerson && chat.Fits()
		if req.Session != "" {
			info, err := a.OwnSession(req.Session)
			if err != nil {
				return err
			}
			state.Session = info.ID
			err = state.FollowProposal(a)
			if err == nil && !onScreen {
				err = terminal.Show(ctx, a, info, terminal.ShowOptions{})
			}
			if err != nil {
				return err
			}
		}
		if !onScreen {
			return terminal.Converse(ctx, a, state, req, view)
		}
		return chat.Open(ctx, a, chat.Options{
			Version: version(), Env: sources.Env, State: state, Notifications: settings.Notifications,
			Attached: req.Context, Timeout: req.Timeout, CheckMayChange: req.CheckMayChange,
		})
	})
}
