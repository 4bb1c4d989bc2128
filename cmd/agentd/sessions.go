package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/internal/text"
)

func sessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List, delete or prune sessions",
		Long:  "List the stored sessions of the current folder, newest first.\n`agentd show ID` prints one, and `agentd run --resume ID` continues it.",
		Args:  cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	all := cmd.Flags().Bool("all", false, "list the sessions of every workspace")
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	cmd.RunE = func(*cobra.Command, []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			sessions, err := a.Sessions(*all)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(sessions)
			case len(sessions) == 0:
				fmt.Println("No sessions here yet. Start one with `agentd run TASK`, or list every workspace's with --all.")
				return nil
			}
			return printSessions(sessions, *all)
		})
	}
	cmd.AddCommand(deleteCommand(), pruneCommand())
	return cmd
}

func printSessions(sessions []agent.Session, withWorkspace bool) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tUPDATED\tSTATE\tTASK"+map[bool]string{true: "\tWORKSPACE"}[withWorkspace])
	for _, s := range sessions {
		task := text.Brief(s.Title, 60)
		if withWorkspace {
			task += "\t" + s.Workspace
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Updated.Format("2006-01-02 15:04"), s.State, text.Visible(task))
	}
	return table.Flush()
}
