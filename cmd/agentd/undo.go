package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"agentd/agent"
)

func undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo",
		Short: "Take back the agent's last turn",
		Long: `Take back what the agent's last turn changed in this workspace, by its edits and by
its commands, in files and in git. Run it again for the turn before.

Your own changes stay. A file in which you changed the same lines is named and left
alone. So is a branch with a commit that you made or that was pushed, a database that
is in use, and what a build or an install makes again.`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	session := cmd.Flags().String("session", "", "undo in the session `ID` only")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			undone, err := a.Undo(cmd.Context(), *session)
			if errors.Is(err, agent.ErrNothingToUndo) {
				fmt.Println("There is nothing to undo.")
				return nil
			}
			return printAccount(undone.Account(), undone.Files != nil, err)
		})
	}
	return cmd
}
