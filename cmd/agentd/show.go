package main

import (
	"errors"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/terminal"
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
	reasoning := cmd.Flags().Bool("reasoning", false, "print all that the model thought, and not one line of it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *markdown && *reasoning:
			return errors.New("--markdown has only the start and the end of each step's reasoning. For all of it, use --reasoning alone")
		case *markdown && *asJSON:
			return errors.New("--markdown and --json are two formats. Choose one")
		case *markdown && *follow:
			return errors.New("--markdown prints the session as it is now, so it cannot go with --follow")
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			info, err := a.Session(append(args, agent.Last)[0])
			if err != nil {
				return err
			}
			if *markdown {
				return terminal.ShowMarkdown(a, info)
			}
			return terminal.Show(cmd.Context(), a, info, terminal.ShowOptions{JSON: *asJSON, Follow: *follow, Reasoning: *reasoning})
		})
	}
	return cmd
}
