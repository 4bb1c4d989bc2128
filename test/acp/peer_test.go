package acp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// runPeer runs another's client in the project, and returns what it printed.
func runPeer(t *testing.T, p *rig.Project, input, program string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = p.Dir, p.Env, strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestTheGoLibrarysExampleClient(t *testing.T) {
	t.Parallel()
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	program := filepath.Join(p.Root, "client")
	if output, err := exec.Command("go", "build", "-o", program, library+"/example/client").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	p.Write("a", "old\n")
	p.Model.Play(Edit("a", "old", "new"), Bash("touch b"), Say("Finished."))
	rig.Contains(t, runPeer(t, p, "1\n", program, rig.Program(), "acp"), "Edit a", "Permission requested", "touch b", "Finished.", "Agent completed")
	rig.Equal(t, []any{p.Read("a"), p.Has("b")}, []any{"new\n", true})
}

func TestTheOfficialTypeScriptLibrary(t *testing.T) {
	t.Parallel()
	node := rig.Need(t, "node")
	if _, err := os.Stat("node_modules"); err != nil && os.Getenv("CI") == "" {
		t.Skip("run `npm ci` in test/acp first")
	}
	script, err := filepath.Abs("testdata/client.mjs")
	rig.Must(t, err)
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Model.Play(Edit("a", "old", "new"), Say("Finished."))
	printed := runPeer(t, p, "", node, script, rig.Program(), p.Write("a", "old\n"), "old\ntyped\n")
	live, replay, _ := strings.Cut(printed, "end_turn\n")
	both := []string{"tool_call Edit a in_progress", `tool_call_update completed ["old\ntyped\n","new\ntyped\n"]`, "agent_message_chunk Finished.", "usage_update"}
	rig.Contains(t, live, append(both, "asked Edit a?", "sign in: terminal setup")...)
	rig.Contains(t, replay, append(both, "user_message_chunk fix it", `buffer "new\ntyped\n"`)...)
	rig.Equal(t, p.Read("a"), "old\n")
}
