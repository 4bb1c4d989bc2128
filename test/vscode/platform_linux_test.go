package vscode

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// TestPlatformPackage installs a .vsix as `make dist` packs it, and names no program.
func TestPlatformPackage(t *testing.T) {
	if !isolate(t) {
		return
	}
	vsix = filepath.Join(t.TempDir(), "agentd.vsix")
	run(t, exec.CommandContext(t.Context(), "../../release/vsix", runtime.GOOS, runtime.GOARCH, vsix, program))
	e := newEditor(t, true)
	e.Configure(`permissions.allow = ["sh test.sh"]`)
	e.Write("add.sh", brokenCode)
	e.Write("test.sh", testCode)
	e.Model.Play(scripted.Edit("add.sh", "$1 - $2", "$1 + $2"), scripted.Bash("sh test.sh"), scripted.Say("It adds now."))

	e.do("visit", "http://"+address+"/?folder="+e.Dir)
	e.do("click", "dialog", "Yes, I trust")
	e.do("open", "add.sh")
	e.ask("make the failing test pass")
	e.do("see", "panel", "It adds now.")
	rig.Contains(t, e.Results()[1], "PASS\nexit status 0")
	rig.Equal(t, e.Read("add.sh"), fixedCode)
	started, err := filepath.EvalSymlinks(fmt.Sprintf("/proc/%d/exe", serverOf(t)))
	rig.Must(t, err)
	rig.Contains(t, started, filepath.Join(e.data, "extensions"))
}
