//go:build unix

package mcp

import (
	"os"
	"syscall"
)

func killAll(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
