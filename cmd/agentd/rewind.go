package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/internal/text"
	"agentd/terminal"
)

func rewindCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rewind [N]",
		Short: "Go back to just before one of your messages",
		Long: `Take the newest session back to just before your Nth message: the conversation, and
what the agent has changed since, by its edits and by its commands, in files and in
git. Your own changes stay, as with undo. Without N, it lists your messages.

agentd redo takes the rewind back.`,
		Example: `  agentd rewind
  agentd rewind 2
  agentd rewind 2 --only files`,
		Args: cobra.MaximumNArgs(1),
	}
	dir := dirFlag(cmd)
	session := cmd.Flags().String("session", "", "rewind the session `ID`")
	only := cmd.Flags().String("only", "", "take back only this `PART`: files or conversation")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		number, err := messageNumber(args)
		if err != nil {
			return err
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			if number == 0 {
				return listMessages(a, *session)
			}
			rewound, err := a.Rewind(cmd.Context(), *session, number, *only)
			if err := printAccount(rewound.Account(), event.HasFailure(rewound.Files), err); err != nil {
				return err
			}
			if rewound.Input != "" {
				fmt.Printf("\nYour message was:\n%s\n", text.Visible(rewound.Input))
			}
			return nil
		})
	}
	return cmd
}

func redoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "redo",
		Short: "Take back the last undo or rewind",
		Long: `Bring back what the last undo or rewind in this workspace took away. Run it again for
the one before. Your own changes stay. A conversation comes back only if it has not
gone on since.`,
		Args: cobra.NoArgs,
	}
	dir := dirFlag(cmd)
	session := cmd.Flags().String("session", "", "redo in the session `ID` only")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			redone, err := a.Redo(cmd.Context(), *session)
			if errors.Is(err, agent.ErrNothingToRedo) {
				fmt.Println("There is nothing to redo.")
				return nil
			}
			return printAccount(redone.Account(), redone.Files != nil, err)
		})
	}
	return cmd
}

func forkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fork [N]",
		Short: "Copy a conversation, to try another way",
		Long: `Make a new session with the conversation of the newest up to just before your Nth
message, or with all of it, and print its id. The first session and the files stay as
they are.`,
		Example: `  agentd run --resume "$(agentd fork 2)" "use a queue instead"`,
		Args:    cobra.MaximumNArgs(1),
	}
	dir := dirFlag(cmd)
	session := cmd.Flags().String("session", "", "fork the session `ID`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		number, err := messageNumber(args)
		if err != nil {
			return err
		}
		return withAgent(*dir, agent.Options{}, func(a *agent.Agent) error {
			forked, err := a.Fork(*session, number)
			if err == nil {
				fmt.Println(forked.Session)
			}
			return err
		})
	}
	return cmd
}

// messageNumber returns the one argument, or 0 if there is none.
func messageNumber(args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}
	number, err := strconv.Atoi(args[0])
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not the number of a message. They count from 1, and `agentd rewind` lists them", args[0])
	}
	return number, nil
}

func listMessages(a *agent.Agent, id string) error {
	info, err := a.OwnSession(id)
	if err != nil {
		return err
	}
	view, err := a.View(info)
	if err != nil {
		return err
	}
	if len(view.Messages()) == 0 {
		fmt.Println("The conversation has no message.")
	}
	for _, row := range view.Messages() {
		fmt.Println(text.Visible(row.Caption()))
	}
	return nil
}

// printAccount ends a command that has taken changes back, or has failed to.
func printAccount(account event.Account, filesFailed bool, err error) error {
	switch {
	case err != nil && filesFailed:
		return terminal.Failure(err)
	case err == nil:
		fmt.Println(text.Visible(account.String()))
	}
	return err
}
