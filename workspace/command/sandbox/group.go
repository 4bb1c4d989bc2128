package sandbox

import (
	"os/exec"
	"syscall"
)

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
