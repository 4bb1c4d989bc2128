package main

import (
	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/session"
	"agentd/terminal"
)

func statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats [ID]",
		Short: "Sum up tool calls, warnings, tokens and cost",
		Long: `Print the calls, the success rate and the time of each tool, the guard's
warnings, the opened circuits, the discarded replies, the tokens and the cost: of the
session ID (or last), or of all sessions of the current folder.`,
		Args: cobra.MaximumNArgs(1),
	}
	dir := dirFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print a JSON object")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			sessions, err := a.Sessions(false)
			if len(args) > 0 {
				sessions = make([]session.Info, 1)
				sessions[0], err = a.Session(args[0])
			}
			if err != nil {
				return err
			}
			stats, err := a.Stats(sessions...)
			if err != nil {
				return err
			}
			if *asJSON {
				return terminal.PrintJSON(stats)
			}
			return terminal.PrintStats(stats)
		})
	}
	return cmd
}
