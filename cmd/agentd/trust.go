package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentd/agent/config"
	"agentd/terminal"
)

func trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Accept this workspace's .agentd.toml",
		Long: `Accept the .agentd.toml of the current folder, with exactly its present content.

Until then, and again after any change to it, that file cannot choose the model,
grant permissions, loosen the approval mode or raise a limit. Read it first.`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		abs, err := filepath.Abs(*dir)
		if err != nil {
			return err
		}
		content, err := config.Trust(os.Environ(), abs)
		if err != nil {
			return err
		}
		fmt.Printf("Trusted %s, until it changes:\n%s", filepath.Join(abs, config.WorkspaceFile), terminal.Indented(content))
		return nil
	}
	return cmd
}
