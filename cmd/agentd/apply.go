package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/terminal"
)

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Merge the work of an isolated run into your files",
		Long: `Merge what an isolated session has done in its copy into the workspace as it is now.
Your own changes stay, and agentd undo takes the apply back.

After a conflict no file has changed, and the exit status is 1. Then --resolve has
the agent settle it in the copy, after which you apply again. Or --markers writes
both versions into your files, for you to settle.`,
		Example: `  agentd apply
  agentd apply --session 3f2a --branch faster-parser`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	id := cmd.Flags().String("session", "", "apply the session `ID`, and not the isolated one that was last worked on")
	var how agent.Applying
	cmd.Flags().StringVar(&how.Branch, "branch", "", "make the git branch `NAME`, and leave your files alone")
	cmd.Flags().BoolVar(&how.Markers, "markers", false, "write a conflict into its file, between markers")
	resolve := cmd.Flags().Bool("resolve", false, "have the agent settle the conflicts in the copy")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		toBranch := cmd.Flags().Changed("branch")
		switch {
		case toBranch && strings.TrimSpace(how.Branch) == "":
			return errors.New("--branch needs a name")
		case toBranch && (how.Markers || *resolve) || how.Markers && *resolve:
			return errors.New("--branch, --markers and --resolve are three ways to apply. Choose one")
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			if *resolve {
				return terminal.Resolve(cmd.Context(), a, *id, isAttended())
			}
			return terminal.Apply(cmd.Context(), a, *id, how, isAttended())
		})
	}
	return cmd
}

func discardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discard",
		Short: "Remove the copy of an isolated run",
		Long: `Remove an isolated session's copy of the workspace, with any work in it that has not
been applied. That cannot be undone, so in a terminal you are asked first. The
conversation stays.`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	id := cmd.Flags().String("session", "", "discard the copy of the session `ID`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			return terminal.Discard(cmd.Context(), a, *id, isAttended())
		})
	}
	return cmd
}
