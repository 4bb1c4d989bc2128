// Agentd is a coding agent that lives in the editor as a language server, and
// works in the terminal too. This package holds the flags and the wiring.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/terminal"
	"agentd/workspace"
)

func main() { os.Exit(execute()) }

func execute() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	// A closed pipe must be an error and not our death, or a command would be left running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	startLog()

	return terminal.Exit(rootCommand().ExecuteContext(ctx))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "agentd",
		Short: "A coding agent for your editor and your terminal",
		Long: `agentd is a coding agent. It reads, edits and runs tests until a task is done,
from your editor as a language server, or from the terminal.

Alone, in a terminal, it opens a conversation about the current folder.`,
		Example: `  agentd demo                              see it work, with no key or network
  agentd setup                             choose a model
  agentd                                   open a conversation in the current folder
  agentd --continue                        go on with the last one
  agentd run "make the failing test pass"  work on one task`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	addConversation(root)
	root.SetVersionTemplate("agentd {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && cmd.Name() == "run" {
			err = fmt.Errorf("%w. A task that starts with a dash needs -- before it", err)
		}
		return fmt.Errorf("%w. See `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		runCommand(), lspCommand(), acpCommand(), serveCommand(), setupCommand(), demoCommand(), sessionsCommand(), showCommand(),
		steerCommand(), stopCommand(), statsCommand(), undoCommand(), rewindCommand(), redoCommand(), forkCommand(),
		diffCommand(), applyCommand(), discardCommand(), doctorCommand(), trustCommand(), permissionsCommand(), versionCommand(),
		mcpCommand(), manualCommand(), schemaCommand(),
	)
	addCompletionCommand(root)
	return root
}

// startLog sends the diagnostic log to $AGENTD_LOG. It holds no prompt, code or key.
func startLog() {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	path := os.Getenv("AGENTD_LOG")
	if path == "" {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		fmt.Fprintln(os.Stderr, "agentd: AGENTD_LOG is ignored:", err)
		return
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(file, nil)).With("pid", os.Getpid()))
	slog.Info("start", "version", version(), "os", runtime.GOOS, "arch", runtime.GOARCH)
}

// dirFlag adds -C to a command.
func dirFlag(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("dir", "C", ".", "work in `DIR` instead of the current folder")
}

// withAgent calls use with an agent for the workspace in dir.
func withAgent(dir string, options agent.Options, use func(*agent.Agent) error) error {
	// The workspace is not closed: that takes the kernel milliseconds, and we are about to exit.
	options.Workspace = workspace.New(nil)
	if err := options.Workspace.AddFolder(dir); err != nil {
		return err
	}
	if options.Settings.Env == nil {
		options.Settings.Env = config.Env(os.Environ())
	}
	options.Warn = terminal.Complain
	a := agent.New(options)
	defer a.Close()
	return use(a)
}
