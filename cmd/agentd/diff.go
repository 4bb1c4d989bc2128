package main

import (
	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/terminal"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Show what a session has changed",
		Long: `Show what the newest session has changed, also while it runs. Of an isolated session,
that is what agentd apply would bring.

A pipe or a file gets a patch for patch -p0. Secrets are hidden in it. A file that has
no diff, such as a binary one, is named on standard error.`,
		Example: "  agentd diff --session 3f2a > change.patch",
		Args:    cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	id := cmd.Flags().String("session", "", "show the changes of the session `ID`")
	cmd.RunE = func(*cobra.Command, []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			info, err := a.OwnSession(*id)
			if err != nil {
				return err
			}
			return terminal.PrintDiff(a, info)
		})
	}
	return cmd
}
