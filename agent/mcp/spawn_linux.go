package mcp

import "syscall"

// apart keeps a server from the user's terminal, and from outliving agentd.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
