package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/present/transcript"
)

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show [ID]",
		Short:   "Print a session",
		Long:    "Print a stored session: by default the newest of the current folder.\nThe start of an id is enough.",
		Example: "  agentd show --markdown > session.md",
		Args:    cobra.MaximumNArgs(1),
	}
	dir := dirFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one event a line, with the whole result of each call")
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing for as long as it is running")
	markdown := cmd.Flags().Bool("markdown", false, "print it as a Markdown document")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cmd.MarkFlagsMutuallyExclusive("markdown", "follow")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var view printer = jsonPrinter{os.Stdout}
		if !*asJSON {
			view = &screen{out: os.Stdout, style: styleFor(os.Stdout), replay: true}
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			session, err := a.Session(append(args, "last")[0])
			if err != nil {
				return err
			}
			if *follow {
				return followSession(cmd.Context(), a, session, view)
			}
			events, err := a.Replay(session)
			if err != nil {
				return err
			} else if *markdown {
				return printDocument(transcript.Markdown(session, events))
			}
			for _, event := range events {
				if view.print(event) != nil {
					break
				}
			}
			if session.Result == nil && !*asJSON {
				fmt.Printf("\n(%s)\n", session.State)
			}
			return nil
		})
	}
	return cmd
}

func followSession(ctx context.Context, a *agent.Agent, session agent.Session, view printer) error {
	for event, err := range a.Follow(ctx, session) {
		if ctx.Err() != nil {
			return exitError{status: exitStatus(agent.Cancelled)}
		} else if err != nil || view.print(event) != nil {
			return err
		}
	}
	session, err := a.Session(session.ID)
	if err == nil && session.State == "interrupted" {
		complain("the run's process has died. To go on: agentd run --resume " + session.ID)
	}
	return err
}
