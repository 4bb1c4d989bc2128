package sandbox

import (
	"os/exec"
	"syscall"

	"agentd/internal/procgroup"
)

// startGroup starts a command where there is no helper. It ends even if we are killed.
func startGroup(spec Spec) (*Process, error) {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = spec.Env
	cmd.Stdout = spec.Output
	cmd.Stderr = spec.Output
	if spec.Input != nil {
		cmd.Stdin = spec.Input
		cmd.Stderr = spec.Errors
	}
	kill, err := procgroup.Start(cmd)
	if err != nil {
		return nil, err
	}
	return awaitGroup(cmd, kill), nil
}

// awaitGroup returns the process of a command that has started. kill must end it, and all
// that it has started.
func awaitGroup(cmd *exec.Cmd, kill func()) *Process {
	exited, gone := make(chan int, 1), make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(gone)
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			exited <- 128 + int(status.Signal())
		} else {
			exited <- cmd.ProcessState.ExitCode()
		}
	}()
	return &Process{Exited: exited, End: func() {
		kill()
		<-gone
	}}
}
