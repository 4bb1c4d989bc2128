package workspace

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentd/test/rig"
	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
)

func newWorkspace(t testing.TB, folders ...string) *Workspace {
	ws := New(nil)
	t.Cleanup(ws.Close)
	for _, folder := range folders {
		rig.Must(t, ws.AddFolder(folder))
	}
	return ws
}

// open returns the checkout of a workspace's only folder.
func open(t testing.TB, dir string, rules Rules) *Checkout {
	return openIn(t, newWorkspace(t, dir), dir, rules)
}

func openIn(t testing.TB, ws *Workspace, dir string, rules Rules) *Checkout {
	checkout := ws.Open(ProjectAt(dir), rules, nil)
	t.Cleanup(checkout.Close)
	return checkout
}

// A store keeps content in a folder, as a session's does.
type store struct {
	changes.Copies
	rescued string
}

func newStore(t testing.TB) store {
	return store{Copies: changes.Copies{Dir: t.TempDir()}, rescued: t.TempDir()}
}

func (s store) Put(content io.Reader, size int64) (string, error) {
	return s.Copies.Put(content, size, func(string) error { return nil })
}

func (s store) Rescue(name string, content io.Reader) (string, error) {
	data, err := io.ReadAll(content)
	if err != nil {
		return "", err
	}
	return s.rescued, os.WriteFile(filepath.Join(s.rescued, filepath.Base(name)), data, 0o600)
}

func gitEnv(p *rig.Project) []string {
	return append([]string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}, p.Env...)
}

// commandRules are those of a run whose commands are confined as far as the machine allows.
func commandRules(t testing.TB, p *rig.Project) Rules {
	return Rules{Commands: command.Bounds{Env: gitEnv(p), Network: sandbox.Gated, Scratch: t.TempDir()}, Store: newStore(t)}
}

// asUser runs a script outside any checkout, and returns what it printed.
func asUser(t testing.TB, p *rig.Project, dir, script string) string {
	t.Helper()
	cmd := exec.Command(rig.Need(t, "bash"), "-ec", script)
	cmd.Dir = dir
	cmd.Env = gitEnv(p)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

// mustRun runs a command that has to succeed.
func mustRun(t testing.TB, checkout *Checkout, cmd command.Command) {
	t.Helper()
	cmd.Timeout = time.Minute
	out, err := checkout.Commands.Run(t.Context(), cmd)
	if err != nil || out.Status != 0 {
		t.Fatalf("%s: %v\n%+v", cmd.Script, err, out)
	}
}

// throughLog returns a value as a later run reads it from the log, and its text there.
func throughLog[T any](t *testing.T, value T) (read T, text string) {
	data, err := json.Marshal(value)
	rig.Must(t, err)
	rig.Must(t, json.Unmarshal(data, &read))
	return read, string(data)
}

// undo returns the outcome for each name.
func undo(t *testing.T, checkout *Checkout, deltas []changes.Delta) map[string]string {
	outcomes := map[string]string{}
	for _, undone := range checkout.Changes.Undo(t.Context(), deltas) {
		outcomes[undone.Name] = undone.Outcome
	}
	return outcomes
}
