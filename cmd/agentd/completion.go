package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/text"
	"agentd/terminal"
)

// addCompletionCommand adds cobra's own, which for an unknown shell would print its help
// into the user's script, and succeed.
func addCompletionCommand(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Use, cmd.Short, cmd.Args = "completion SHELL", "Print a shell's completion script", cobra.ArbitraryArgs
	cmd.Long = "Print the completion script for bash, zsh, fish or powershell.\n`agentd completion SHELL --help` says where it goes."
	cmd.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	addCompletions(root)
}

// addCompletions says what a shell may offer for the arguments and flags of cmd and of the
// commands below it. It goes by their names, so a new command needs nothing of its own.
func addCompletions(cmd *cobra.Command) {
	if strings.Contains(cmd.Use, "ID") {
		cmd.ValidArgsFunction = completeSessionArgument
	}
	for name, complete := range map[string]cobra.CompletionFunc{
		"dir": completeFolder, "session": completeSession, "resume": completeSession, "approval": completeApproval, "provider": completeProvider,
		"attach": completeFile, "model": completeModel, "models": completeModels, "effort": cobra.FixedCompletions(config.Efforts(), cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveKeepOrder),
	} {
		if cmd.Flags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete)
		}
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func completeFolder(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func completeFile(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// completeModel offers those of the chosen server, if that answers at once.
func completeModel(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if cmd.Flags().Changed("provider") || cmd.Flags().Changed("base-url") { // another server is being chosen
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
	defer cancel()
	_ = withAgent(".", agent.Options{}, func(a *agent.Agent) error {
		models, err := a.Models(ctx)
		for _, model := range models {
			if isPlainName(model.Name) {
				names = append(names, cobra.CompletionWithDesc(model.Name, model.Caption))
			}
		}
		return err
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeModels offers one more for a list with commas.
func completeModels(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	listed := typed[:strings.LastIndex(typed, ",")+1]
	names, directive := completeModel(cmd, args, typed)
	for i, name := range names {
		names[i] = listed + name
	}
	return names, directive | cobra.ShellCompDirectiveNoSpace
}

// isPlainName reports whether a name from a server means nothing to a shell, which may expand what it is offered.
func isPlainName(name string) bool {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:/@+", r)
	}
	return name != "" && !strings.ContainsFunc(name, isSpecial)
}

func completeApproval(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return config.Approvals(), cobra.ShellCompDirectiveNoFileComp
}

func completeProvider(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, preset := range config.Presets() {
		names = append(names, preset.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeSessionArgument(cmd *cobra.Command, args []string, start string) ([]string, cobra.ShellCompDirective) {
	if cmd.ValidateArgs(append(args, start)) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completeSession(cmd, args, start)
}

// completeSession offers the workspace's sessions, the newest first, with their tasks.
func completeSession(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	dir, _ := cmd.Flags().GetString("dir")
	if _, err := os.Stat(config.Env(os.Environ()).StateDir()); err == nil { // a Tab must not make one
		_ = withAgent(dir, agent.Options{}, func(a *agent.Agent) error {
			sessions, err := a.Sessions(false)
			needsCopy := cmd.Name() == "apply" || cmd.Name() == "discard"
			for _, s := range sessions {
				if !slices.Contains(args, s.ID) && (terminal.HasCopy(s) || !needsCopy) {
					ids = append(ids, cobra.CompletionWithDesc(s.ID, text.Visible(text.Brief(s.Title, 60))))
				}
			}
			return err
		})
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
