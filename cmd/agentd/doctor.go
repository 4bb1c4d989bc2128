package main

import (
	"os"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/terminal"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the model and the sandbox",
		Long: `Check the settings and the session store, say what the sandbox enforces on this
machine, start each MCP server, read your commands and skills, and have the model
make one tool call. The exit status is 1 if something would keep a run or a
server from working.`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		env := config.Env(os.Environ())
		settings, warnings, err := config.Load(config.Sources{Env: env, Dir: *dir})
		if err != nil {
			return err
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			return terminal.Doctor(cmd.Context(), a, env, settings, warnings)
		})
	}
	return cmd
}
