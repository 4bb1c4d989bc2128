package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/agent"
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
	dir, session := dirFlag(cmd), sessionFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			s, err := a.Steer(*session, strings.Join(args, " "))
			if errors.Is(err, agent.ErrNotRunning) {
				return exitError{exitFailure, fmt.Errorf("%w, so the message was not sent. To follow up: agentd run --resume last TEXT", err)}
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
	dir, session := dirFlag(cmd), sessionFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			s, err := a.Stop(*session)
			if errors.Is(err, agent.ErrNotRunning) {
				fmt.Printf("There is nothing to stop: %v.\n", err)
				return nil
			} else if err != nil {
				return err
			}
			return awaitStop(cmd.Context(), a, s)
		})
	}
	return cmd
}

func awaitStop(ctx context.Context, a *agent.Agent, s agent.Session) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	for ; s.State == "running"; time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			return exitError{exitFailure, fmt.Errorf("session %s has been asked to stop, but has not yet. Its process may be suspended", s.ID)}
		}
		if s, err = a.Session(s.ID); err != nil {
			return err
		}
	}
	fmt.Printf("Stopped session %s. To go on: agentd run --resume %[1]s\n", s.ID)
	return nil
}
