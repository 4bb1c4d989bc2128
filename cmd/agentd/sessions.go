package main

import (
	"context"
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
		Short: "List this workspace's sessions",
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
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ID\tUPDATED\tSTATE\tTASK"+map[bool]string{true: "\tWORKSPACE"}[*all])
			for _, s := range sessions {
				task := text.Brief(s.Title, 60)
				if *all {
					task += "\t" + s.Workspace
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Updated.Format("2006-01-02 15:04"), s.State, text.Visible(task))
			}
			return table.Flush()
		})
	}
	return cmd
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [ID]",
		Short: "Print a session",
		Long:  "Print a stored session: by default the newest of the current folder.\nThe start of an id is enough.",
		Args:  cobra.MaximumNArgs(1),
	}
	dir := dirFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one event a line, with the whole result of each call")
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing for as long as it is running")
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
			for _, event := range events {
				if view.print(event) != nil {
					break
				}
			}
			if session.Result == nil && !*asJSON {
				fmt.Printf("\n(%s)\n", session.State)
			}
			return err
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
