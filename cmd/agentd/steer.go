package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/session"
	"agentd/terminal"
)

func sessionFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("session", "", "act on the session `ID`, and not on the workspace's newest run")
}

func steerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "steer TEXT",
		Short: "Tell a running agent something",
		Long: `Give a message to a run that is going on in another terminal or in an editor.
The model reads it at its next step, and the run does not complete before that.`,
		Example: `  agentd steer "leave the migrations alone"`,
	}
	dir := dirFlag(cmd)
	id := sessionFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			s, err := a.Steer(*id, strings.Join(args, " "))
			if errors.Is(err, session.ErrNotRunning) {
				return terminal.Failure(fmt.Errorf("%w, so the message was not sent. To follow up: agentd run --resume last TEXT", err))
			} else if err == nil {
				fmt.Printf("Sent to session %s. The model reads it at its next step.\n", s.ID)
			}
			return err
		})
	}
	return cmd
}

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop a running agent",
		Long:  "Stop a run that is going on in another terminal or in an editor, with its commands,\nand wait until it has. It can be resumed.",
		Args:  cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	id := sessionFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			s, err := a.Stop(*id)
			if errors.Is(err, session.ErrNotRunning) {
				fmt.Printf("There is nothing to stop: %v.\n", err)
				return nil
			} else if err != nil {
				return err
			}
			return terminal.AwaitStop(cmd.Context(), a, s)
		})
	}
	return cmd
}
