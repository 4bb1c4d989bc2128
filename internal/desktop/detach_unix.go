//go:build unix

package desktop

import (
	"os/exec"
	"syscall"
)

// detach keeps a program from the terminal, which may close as the run ends.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
