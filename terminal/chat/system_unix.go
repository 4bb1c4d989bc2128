//go:build unix

package chat

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime/debug"

	"golang.org/x/sys/unix"

	"agentd/agent/config"
)

const (
	usualEditor = "vi"
	usualPager  = "less -R +G '-Psq closes'"
)

// shellCommand returns a line of the user's, for their own shell to run.
func shellCommand(ctx context.Context, env config.Env, line string) *exec.Cmd {
	return exec.CommandContext(ctx, cmp.Or(env.Get("SHELL"), "/bin/sh"), "-c", line)
}

// commandFor goes through sh, as git does, since an editor may be named with arguments.
func commandFor(ctx context.Context, editor, path string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", editor+` "$1"`, editor, path)
}

// canSuspend reports whether a shell is there to bring agentd back. One gives each job a group of its own.
func canSuspend() bool {
	leader, err := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return err == nil && leader != group
}

// restoreScript waits for a line. Unless that is the goodbye, it takes the terminal out of raw mode,
// if no shell has, and turns off what Bubble Tea has turned on: the two ways of reporting keys,
// bracketed paste, focus reports and the hidden cursor.
const restoreScript = `trap '' INT QUIT TTOU
read -r word
[ "$word" = goodbye ] && exit
case $(command -p stty -a <&3) in *-opost*) command -p stty sane <&3; esac
printf '\033[>4m\033[<u\033[?2004l\033[?1004l\033[?25h'
while read -r word; do :; done`

// watchForCrash starts a process that restores the terminal if this one dies without doing so: by
// SIGKILL, or by a panic in a goroutine that is not Bubble Tea's. It hears of a panic as that begins.
func watchForCrash() (dismiss func()) {
	hearing, telling, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	defer hearing.Close()
	watcher := exec.CommandContext(context.Background(), "/bin/sh", "-c", restoreScript)
	watcher.Stdin = hearing
	watcher.Stdout = os.Stdout
	watcher.ExtraFiles = []*os.File{os.Stdin}
	if watcher.Start() != nil {
		return func() { _ = telling.Close() }
	}
	_ = debug.SetCrashOutput(telling, debug.CrashOptions{}) // without it, the pipe still closes
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_, _ = telling.WriteString("goodbye\n")
		_ = telling.Close()
		_ = watcher.Wait()
	}
}
