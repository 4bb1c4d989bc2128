// Package rig sets up what the tests and benchmarks share: a throwaway project, a
// scripted model on loopback, the built program, and an editor with real buffers.
package rig

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/internal/scripted"
)

// A Project is a workspace with its own settings, state, home and model.
type Project struct {
	Root   string // holds all the rest
	Dir    string // the workspace
	Config string // the user's settings file
	State  string
	Env    []string // clean: nothing in it comes from outside but PATH
	Model  *scripted.Model
	URL    string // of the model

	t testing.TB
}

// NewProject returns an empty project, whose settings name its model. When the test
// ends, every request that the model got must have been well formed.
func NewProject(t testing.TB) *Project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	p := &Project{
		Root: root, Dir: filepath.Join(root, "project"), State: filepath.Join(root, "state"),
		Config: filepath.Join(root, "settings", "config.toml"), Model: &scripted.Model{}, t: t,
	}
	home := filepath.Join(root, "home")
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "AGENTD_CONFIG=" + p.Config, "AGENTD_STATE_DIR=" + p.State}
	for _, dir := range []string{p.Dir, home, filepath.Dir(p.Config)} {
		Must(t, os.Mkdir(dir, 0o755))
	}
	t.Cleanup(func() { p.awaitProcesses(home) })
	server := httptest.NewServer(p.Model)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		for i, request := range p.Model.Requests() {
			if !request.WellFormed() {
				t.Errorf("request %d has a call without exactly one result:\n%s", i+1, request.Body)
			}
		}
	})
	p.URL = server.URL + "/v1"
	p.Configure()
	return p
}

// Asking is a line of settings with which every command that changes something is a question.
const Asking = `approval = "edits"`

// Configure writes the user's settings: the model, and these lines of TOML with
// dotted keys, such as `limits.steps = 3`. The model is free unless they speak of its price.
func (p *Project) Configure(lines ...string) {
	p.t.Helper()
	settings := fmt.Sprintf("model.name = \"scripted\"\nmodel.base_url = %q\nretry.waits = [\"1ms\", \"1ms\"]\n", p.URL)
	if !strings.Contains(strings.Join(lines, ""), "_price") {
		lines = append(lines, "model.input_price = 0", "model.output_price = 0")
	}
	settings += strings.Join(append(lines, ""), "\n")
	Must(p.t, os.WriteFile(p.Config, []byte(settings), 0o600))
}

// Path returns the absolute path of a name in the workspace.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Write writes a file, and the folders above it. It returns its path.
func (p *Project) Write(name, content string) string {
	p.t.Helper()
	Must(p.t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	Must(p.t, os.WriteFile(p.Path(name), []byte(content), 0o644))
	return p.Path(name)
}

// Read returns what is on disk.
func (p *Project) Read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.Path(name))
	Must(p.t, err)
	return string(data)
}

// Has reports whether anything, even a broken link, has the name.
func (p *Project) Has(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Results returns the tool results in the model's last request.
func (p *Project) Results() []string {
	requests := p.Model.Requests()
	if len(requests) == 0 {
		return nil
	}
	return requests[len(requests)-1].Texts("tool")
}
