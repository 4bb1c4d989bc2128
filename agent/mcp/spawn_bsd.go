//go:build unix && !linux

package mcp

import "syscall"

// apart keeps a server from the user's terminal. If agentd dies, its input is closed.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
