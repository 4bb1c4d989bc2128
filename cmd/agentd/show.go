package main

import (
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
	cmd.MarkFlagsMutuallyExclusive("markdown", "reasoning")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cmd.MarkFlagsMutuallyExclusive("markdown", "follow")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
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
