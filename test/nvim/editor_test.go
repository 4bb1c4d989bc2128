// Package nvim tests the plugin in real Neovim. Each test sets up a project and a
// scripted model; what the user does and sees is the scenario of the same name in
// testdata/scenarios.
package nvim

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// An editor is a project, and a Neovim that is ready to be started in it.
type editor struct {
	*rig.Project
	t    *testing.T
	nvim string
	repo string
	cwd  string
	init string // Lua that installs the plugin
}

func newEditor(t *testing.T) *editor {
	t.Helper()
	nvim := rig.Need(t, "nvim")
	t.Parallel()
	repo, err := filepath.Abs("../..")
	rig.Must(t, err)
	// go test does not see what Neovim reads, and would answer from its cache.
	for _, dir := range []string{"plugin", "editors/nvim", "test/nvim/testdata"} {
		rig.Must(t, os.CopyFS(filepath.Join(t.TempDir(), "read"), os.DirFS(filepath.Join(repo, dir))))
	}
	p := rig.NewProject(t)
	p.Write(".agentd.toml", "")
	p.Env = append(p.Env, "REPO="+repo, "PROGRAM="+rig.Program(), "LANG=C.UTF-8")
	return &editor{Project: p, t: t, nvim: nvim, repo: repo, cwd: p.Dir, init: "vim.opt.runtimepath:prepend(vim.env.REPO)"}
}

// command returns the words that start Neovim with the plugin.
func (e *editor) command() []string {
	return []string{e.nvim, "-n", "-i", "NONE", "-u", e.Write("../init.lua", "vim.g.agentd = { cmd = vim.env.PROGRAM }\n"+e.init)}
}

// play starts Neovim on some files and plays the test's scenario to its end.
func (e *editor) play(files ...string) {
	e.t.Helper()
	e.start(files...)()
}

// start is like play, but returns at once, with a function that waits for the end.
func (e *editor) start(files ...string) (wait func()) {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(e.t.Context(), 2*rig.Patience)
	e.t.Cleanup(cancel)
	args := []string{"--headless", "-c", `lua dofile(vim.env.REPO .. "/test/nvim/testdata/play.lua")`}
	scenario, _, _ := strings.Cut(e.t.Name(), "/")
	cmd := exec.CommandContext(ctx, e.nvim, slices.Concat(e.command()[1:], args, files)...)
	cmd.Dir, cmd.Env = e.cwd, slices.Concat(e.Env, []string{"SCENARIO=" + scenario, "SIGNALS=" + e.Root})
	var output strings.Builder
	cmd.Stdout = &output
	cmd.Stderr = &output
	rig.Must(e.t, cmd.Start())
	return func() {
		e.t.Helper()
		if err := cmd.Wait(); err != nil {
			e.t.Fatalf("nvim: %v\n%s", err, &output)
		}
	}
}

// allowGo lets Neovim run the go command, with the caches of this test's and no network.
func (e *editor) allowGo() {
	e.t.Helper()
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.CommandContext(e.t.Context(), "go", "env", name).Output()
		rig.Must(e.t, err)
		e.Env = append(e.Env, name+"="+strings.TrimSpace(string(value)))
	}
	e.Env = append(e.Env, "GOPROXY=off")
	e.Write("../home/.config/go/telemetry/mode", "off") // or a process outlives the test
}

// signal returns a function that waits until the scenario has given a signal.
func (e *editor) signal(name string) func() {
	return func() {
		rig.Await(e.t, name, func() bool { return e.Has("../"+name) || e.t.Context().Err() != nil })
	}
}

// request returns the messages of one of the model's requests.
func (e *editor) request(index int) string {
	e.t.Helper()
	requests := e.Model.Requests()
	if index >= len(requests) {
		e.t.Fatalf("the model got only %d requests", len(requests))
	}
	return strings.Join(requests[index].Texts(""), "\n")
}
