package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/lsp"
	"agentd/terminal"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon that editors share",
		Long: `Serve editors over a socket in the state folder, so that runs outlive them.
"agentd lsp --daemon" starts this command when it is needed.`,
		Args: cobra.NoArgs,
	}
	idle := cmd.Flags().Duration("idle", time.Minute, "exit after this `DURATION` with no editor and no run; 0 for never")
	stop := cmd.Flags().Bool("stop", false, "end the daemon that is running; its runs can be resumed")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case *idle < 0:
			return errors.New("--idle cannot be negative")
		case *stop:
			err = stopDaemon(cmd.Context())
		default:
			err = runDaemon(cmd.Context(), *idle)
		}
		if err != nil {
			return terminal.Failure(err)
		}
		return nil
	}
	return cmd
}

func runDaemon(ctx context.Context, idle time.Duration) error {
	var hub lsp.Hub
	return daemon.Serve(ctx, daemon.Options{
		Env:       os.Environ(),
		Version:   version(),
		Idle:      idle,
		Listening: func(socket string) { fmt.Printf("Listening at %s, as process %d.\n", socket, os.Getpid()) },
		Handle: func(ctx context.Context, c *daemon.Conn) {
			hub.Serve(ctx, c, c, lsp.Options{Env: c.Env, Version: version()}, c.Hangup)
		},
	})
}

func stopDaemon(ctx context.Context) error {
	err := daemon.Stop(ctx, os.Environ())
	switch {
	case errors.Is(err, daemon.ErrAbsent):
		fmt.Println("No daemon is running.")
	case err != nil:
		return err
	default:
		fmt.Println("The daemon has stopped.")
	}
	return nil
}
