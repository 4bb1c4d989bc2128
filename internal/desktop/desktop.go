// Package desktop raises notifications with the system's own program.
package desktop

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"agentd/internal/environ"
	"agentd/internal/text"
)

// The reasons why there can be no notification.
var (
	ErrNoDesktop = errors.New("there is no desktop here")
	ErrNoProgram = errors.New("no program for notifications is installed, such as notify-send")
)

// patience bounds the life of a program that waits for a desktop which does not answer.
const patience = 30 * time.Second

// Notify starts a notification, and returns at once. It may outlive this process.
//
// Only env says whether there is a desktop, so a clean environment, as in a test, raises nothing.
// Give the workspace's folders too: no program is taken from them, since the agent can write there.
// Without any, the working folder counts as one.
func Notify(env []string, title, body string, workspace ...string) error {
	if dir, err := os.Getwd(); err == nil && len(workspace) == 0 && dir != filepath.Dir(dir) {
		workspace = []string{dir}
	}
	env = environ.Apart(env, workspace...)
	ways := waysOn(runtime.GOOS, env, plain(title, 100), plain(body, 300))
	if len(ways) == 0 {
		return ErrNoDesktop
	}
	for _, w := range ways {
		program, err := environ.FindProgram(env, w.program)
		if err == nil && !environ.LeadsInto(program, workspace) {
			return start(program, w.args, append(env, w.env...))
		}
	}
	return ErrNoProgram
}

// plain returns a text as one short line without control characters.
func plain(s string, most int) string {
	return text.Visible(text.Brief(strings.ToValidUTF8(s, "?"), most))
}

func start(program string, args, env []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = filepath.Dir(program)
	cmd.Env = env
	detach(cmd)
	if err := cmd.Start(); err != nil {
		cancel()
		return err
	}
	go func() {
		defer cancel()
		if err := cmd.Wait(); err != nil {
			slog.Warn("a notification has failed", "program", program, "error", err)
		}
	}()
	return nil
}
