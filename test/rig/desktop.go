package rig

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A Desktop takes the notifications of a project, in place of the developer's.
type Desktop struct {
	log string
	t   testing.TB
}

// Desktop gives the project's environment a desktop whose programs only note their arguments.
// It comes before the environment is used.
func (p *Project) Desktop() *Desktop {
	p.t.Helper()
	Require(p.t, runtime.GOOS != "windows", "a shell script cannot stand in for PowerShell")
	bin := filepath.Join(p.Root, "desktop")
	d := &Desktop{log: filepath.Join(bin, "log"), t: p.t}
	Must(p.t, os.Mkdir(bin, 0o755))
	for _, program := range []string{"notify-send", "osascript"} {
		Must(p.t, os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\nprintf '%s\\n' \"$*\" >> '"+d.log+"'\n"), 0o755))
	}
	p.Env[0] = "PATH=" + bin + string(os.PathListSeparator) + strings.TrimPrefix(p.Env[0], "PATH=")
	p.Env = append(p.Env, "DBUS_SESSION_BUS_ADDRESS=disabled:", "XPC_SERVICE_NAME=0")
	return d
}

// Await waits for a notification with a text, and returns all so far.
func (d *Desktop) Await(part string) (all []string) {
	d.t.Helper()
	Await(d.t, "a notification with "+part, func() bool {
		log, _ := os.ReadFile(d.log)
		all = strings.Split(strings.TrimSpace(string(log)), "\n")
		return strings.Contains(string(log), part)
	})
	return all
}
