package rig

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
)

// awaitProcesses waits until the programs that were started in the project have ended. A language
// server outlives its editor by a moment, and could write to a folder that is being removed.
func (p *Project) awaitProcesses(home string) {
	p.t.Helper()
	hasHome := func(path string) bool {
		variables, _ := os.ReadFile(path) // the process may have ended, or be another user's
		return bytes.Contains(variables, []byte("HOME="+home+"\x00"))
	}
	Await(p.t, "the end of the project's processes", func() bool {
		environments, _ := filepath.Glob("/proc/[0-9]*/environ")
		return !slices.ContainsFunc(environments, hasHome)
	})
}
