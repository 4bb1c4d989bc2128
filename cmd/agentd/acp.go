package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentd/acp"
	"agentd/terminal"
)

func acpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Serve Zed, JetBrains or another ACP editor",
		Long: `Speak the Agent Client Protocol on standard input and output. Your editor starts
this command once you have added it as a custom agent.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if terminal.IsTerminal(os.Stdin) {
				fmt.Fprintln(os.Stderr, "agentd: waiting for an editor to speak ACP. To work in the terminal, press Ctrl+C and use `agentd run`.")
			}
			if err := acp.Serve(cmd.Context(), os.Stdin, os.Stdout, os.Environ(), version()); err != nil {
				return terminal.Failure(err)
			}
			return nil
		},
	}
	// To sign in, a client adds the word to the command that it knows.
	setup := setupCommand()
	setup.Hidden = true
	cmd.AddCommand(setup)
	return cmd
}
