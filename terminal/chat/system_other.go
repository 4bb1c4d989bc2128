//go:build !unix

package chat

import (
	"cmp"
	"context"
	"os/exec"
	"strings"

	"agentd/agent/config"
)

const (
	usualEditor = "notepad"
	usualPager  = "more.com"
)

// shellCommand returns a line of the user's, for their own shell to run.
func shellCommand(ctx context.Context, env config.Env, line string) *exec.Cmd {
	if shell := env.Get("SHELL"); shell != "" {
		return exec.CommandContext(ctx, shell, "-c", line)
	}
	return exec.CommandContext(ctx, "powershell", "-NoProfile", "-Command", line)
}

// commandFor takes an editor that is the path of a program, or a name with arguments.
func commandFor(ctx context.Context, editor, path string) *exec.Cmd {
	if program, err := exec.LookPath(strings.Trim(editor, `"`)); err == nil {
		return exec.CommandContext(ctx, program, path)
	}
	words := strings.Fields(cmp.Or(strings.TrimSpace(editor), usualEditor))
	return exec.CommandContext(ctx, words[0], append(words[1:], path)...)
}

func canSuspend() bool { return false }

// watchForCrash does nothing, since the shells here set the console's modes at each prompt.
func watchForCrash() (dismiss func()) { return func() {} }
