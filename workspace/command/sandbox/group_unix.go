//go:build unix

package sandbox

import (
	_ "embed"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

//go:embed watch.sh
var watchScript string

// startGroup starts a command where there is no helper: in a session of its own, beside a
// watcher that ends it when a pipe from us closes. So it ends even if we are killed.
func startGroup(spec Spec) (*Process, error) {
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	watcherGone, held, err := os.Pipe()
	if err != nil {
		_ = lifeline.Close()
		return nil, err
	}
	defer held.Close()

	cmd := exec.Command("/bin/sh", slices.Concat([]string{"-c", watchScript, "sh"}, spec.Argv)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = spec.Dir, spec.Env, spec.Output, spec.Output
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{watched, held}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_, _ = lifeline.Close(), watcherGone.Close()
		return nil, err
	}
	return awaitGroup(cmd, func() {
		_ = lifeline.Close()
		_ = watcherGone.SetReadDeadline(time.Now().Add(5 * time.Second))
		_, _ = watcherGone.Read(make([]byte, 1))
		_ = watcherGone.Close()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // in case the watcher was stopped or killed
	}), nil
}
