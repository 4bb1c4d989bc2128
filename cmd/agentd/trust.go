package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentd/terminal"
)

func trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Accept this workspace's .agentd.toml and .mcp.json",
		Long: `Accept the .agentd.toml and the .mcp.json of the current folder, with exactly
their present content, and show what they would start.

Until then, and again after any change to it, .agentd.toml cannot choose the model,
grant permissions, loosen the approval mode or raise a limit, and .mcp.json starts
no server. Read them first.`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		abs, err := filepath.Abs(*dir)
		if err != nil {
			return err
		}
		return terminal.Trust(os.Environ(), abs)
	}
	return cmd
}
