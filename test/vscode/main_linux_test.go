// Package vscode tests the packaged extension in real VS Code, which is code-server
// in Chromium, against the scripted model.
package vscode

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentd/test/rig"
)

const extensionDir = "../../editors/vscode"

// What the outer test has built for the one in the namespaces.
var program, vsix = os.Getenv("AGENTD_TEST_PROGRAM"), os.Getenv("AGENTD_TEST_VSIX")

func TestMain(m *testing.M) {
	if program == "" {
		rig.Main(m)
	}
	os.Exit(m.Run())
}

// isolate reports whether the test runs in namespaces of its own, where there is no
// network but loopback and no process outlives it. If not, it builds the extension and
// runs the test again in such namespaces.
func isolate(t *testing.T) bool {
	t.Helper()
	unshare, ip, npm := rig.Need(t, "unshare"), rig.Need(t, "ip"), rig.Need(t, "npm")
	for _, name := range []string{"node", "code-server", "chromium", "git", "curl"} {
		rig.Need(t, name)
	}
	if program != "" {
		run(t, exec.CommandContext(t.Context(), ip, "link", "set", "lo", "up"))
		return true
	}

	skip := t.Skipf
	if os.Getenv("CI") != "" {
		skip = t.Fatalf
	}
	if _, err := os.Stat(filepath.Join(extensionDir, "node_modules")); err != nil {
		skip("run `npm ci` in editors/vscode first: %v", err)
	}
	namespaces := []string{"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"}
	if output, err := exec.CommandContext(t.Context(), unshare, append(namespaces, "true")...).CombinedOutput(); err != nil {
		skip("this user cannot make namespaces: %v\n%s", err, output)
	}
	noteSources(t)

	dir := t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
	built := filepath.Join(dir, "agentd.vsix")
	build := exec.CommandContext(t.Context(), npm, "--offline", "--no-update-notifier", "run", "package", "--", "--out", built)
	build.Dir, build.Env = extensionDir, env
	run(t, build)

	self, err := os.Executable()
	rig.Must(t, err)
	_, parts, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	inner := exec.CommandContext(t.Context(), unshare, append(namespaces, self, "-test.v", "-test.timeout=8m", "-test.run=^"+t.Name()+"$/"+parts)...)
	env = append(env, "AGENTD_TEST_PROGRAM="+rig.Program(), "AGENTD_TEST_VSIX="+built, "AGENTD_TEST_SCREENSHOTS="+os.Getenv("AGENTD_TEST_SCREENSHOTS"))
	inner.Env = env
	inner.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output := run(t, inner)
	rig.Contains(t, output, "--- PASS: "+t.Name()+" ")
	t.Log(output)
	return false
}

// noteSources makes `go test` forget a cached result when the extension changes. It
// sees only the files that this process has looked at.
func noteSources(t *testing.T) {
	t.Helper()
	rig.Must(t, filepath.WalkDir(extensionDir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "node_modules" || entry.Name() == "dist") {
			return fs.SkipDir
		}
		return err
	}))
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}
