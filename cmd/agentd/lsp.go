package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/lsp"
	"agentd/terminal"
)

func lspCommand() *cobra.Command {
	var shared bool
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, as a language server",
		Long: `Speak the Language Server Protocol on standard input and output. Your editor
starts this command. It adds the code actions "Ask agent", "Fix with agent",
"Explain with agent" and "Write tests with agent" to every file.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if terminal.IsTerminal(os.Stdin) {
				fmt.Fprintln(os.Stderr, "agentd: waiting for an editor to speak LSP. To work in the terminal, press Ctrl+C and use `agentd run`.")
			}
			serve := lsp.Serve
			if shared {
				serve = attach
			}
			if err := serve(cmd.Context(), os.Stdin, os.Stdout, lsp.Options{Env: os.Environ(), Version: version()}); err != nil {
				return terminal.Failure(err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&shared, "daemon", false, "attach to the shared daemon, so that runs outlive the editor")
	cmd.Flags().Bool("stdio", true, "accepted because editors pass it")
	cmd.Flags().String("clientProcessId", "", "accepted because editors pass it")
	return cmd
}

// attach has the daemon serve the editor. If it cannot, this process does.
func attach(ctx context.Context, in io.Reader, out io.Writer, options lsp.Options) error {
	client, err := daemon.Dial(ctx, options.Env, options.Version, "serve")
	if err != nil {
		options.Warning = fmt.Sprintf("Runs will stop when this editor closes: %v.", err)
		return lsp.Serve(ctx, in, out, options)
	}
	if err = client.Relay(ctx, in, out); errors.Is(err, daemon.ErrDied) {
		// Few editors show what a server says on its standard error.
		const last = `{"jsonrpc":"2.0","method":"window/showMessage","params":{"type":1,` +
			`"message":"agentd: The daemon has stopped. Restart the language server, and it offers to resume what was running."}}`
		fmt.Fprintf(out, "Content-Length: %d\r\n\r\n%s", len(last), last)
	}
	return err
}
