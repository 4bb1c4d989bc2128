package rig

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var program string

// Main builds agentd as it is released, and runs a package's tests. Call it from
// TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "agentd-build-")
	if err != nil {
		panic(err)
	}
	program = filepath.Join(dir, "agentd")
	build := exec.Command("go", "build", "-o", program, "agentd/cmd/agentd")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	status := 1
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "cannot build agentd: %v\n%s", err, output)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// Program returns the path of the agentd that [Main] built.
func Program() string { return program }

// Command returns agentd with these arguments, ready to start in the project.
func (p *Project) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Need returns the path of a program that a test cannot do without. If it is not on
// PATH the test is skipped, except in CI, where everything has been installed.
func Need(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Require(t, err == nil, name+" is not on PATH; .ci/run installs it")
	return path
}

// Require skips a test on a machine that lacks something, except in CI, which must have all.
func Require(t testing.TB, present bool, lack string) {
	t.Helper()
	switch {
	case present:
	case os.Getenv("CI") != "":
		t.Fatal(lack)
	default:
		t.Skip(lack)
	}
}

// Converse runs a server with conn as its input, and calls started once it has. Unlike
// with Stdin, the end of the server does not wait for the end of conn.
func Converse(cmd *exec.Cmd, conn io.Reader, started func()) error {
	in, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		return err
	}
	started()
	go func() {
		_, _ = io.Copy(in, conn)
		_ = in.Close()
	}()
	_ = cmd.Wait()
	return nil
}

// Unwritable returns a new folder that sandboxed commands cannot write, as they can the
// temporary one.
func Unwritable(t testing.TB) string {
	cache, err := os.UserCacheDir()
	usable := err == nil && os.MkdirAll(cache, 0o700) == nil && !strings.HasPrefix(cache, "/tmp/") && !strings.HasPrefix(cache, os.TempDir())
	Require(t, usable, "there is no place for the test outside the temporary folder")
	dir, err := os.MkdirTemp(cache, "agentd-test-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
