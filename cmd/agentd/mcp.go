package main

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/terminal"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Log in to an MCP server, or out",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	login := &cobra.Command{
		Use:   "login NAME",
		Short: "Log in to an MCP server in your browser",
		Long: `Log in to an MCP server that uses OAuth. agentd keeps the tokens in its state
folder, and renews them by itself. For a server that only your editor knows, give
its address in place of NAME.`,
	}
	logout := &cobra.Command{
		Use:   "logout NAME",
		Short: "Delete your login to an MCP server",
	}
	cmd.AddCommand(onServer(login, terminal.LogIn), onServer(logout, terminal.LogOut))
	return cmd
}

// onServer has a command do something with the server that its argument names.
func onServer(cmd *cobra.Command, do func(ctx context.Context, a *agent.Agent, name string) error) *cobra.Command {
	dir := dirFlag(cmd)
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error { return do(cmd.Context(), a, args[0]) })
	}
	return cmd
}
