package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/terminal"
)

func sessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List, delete or prune sessions",
		Long: "List the stored sessions of the current folder, newest first. Those that are running\nor isolated have their cost, any open question, and how their copy stands.\n" +
			"`agentd show ID` prints one, and `agentd run --resume ID` continues it.",
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	all := cmd.Flags().Bool("all", false, "list the sessions of every workspace")
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	cmd.RunE = func(*cobra.Command, []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			stored, err := a.Sessions(*all)
			if err != nil {
				return err
			}
			sessions, err := terminal.List(a, stored)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return terminal.PrintJSON(sessions)
			case len(sessions) == 0:
				fmt.Println("No sessions here yet. Start one with `agentd run TASK`, or list every workspace's with --all.")
				return nil
			}
			return terminal.PrintSessions(sessions, *all)
		})
	}
	cmd.AddCommand(deleteCommand(), pruneCommand())
	return cmd
}
