package lsp_test

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// drawn returns the rows and the status that a plugin has made of all that it was sent.
func drawn(t *testing.T, e *rig.Editor) (rows []string, status present.Status) {
	var all []present.Row
	for _, message := range e.Received("agentd/view") {
		var patch present.Patch
		rig.Must(t, json.Unmarshal([]byte(message), &patch))
		if patch.From != nil {
			all = append(all[:*patch.From], patch.Rows...)
		}
		if patch.Append != "" {
			all[len(all)-1].Text += patch.Append
		}
		if patch.Status != nil {
			status = *patch.Status
		}
	}
	for _, row := range all {
		rows = append(rows, row.Kind+": "+row.Text)
	}
	return rows, status
}

func awaitRow(t *testing.T, e *rig.Editor, row string) {
	rig.Await(t, row, func() bool {
		rows, _ := drawn(t, e)
		return slices.Contains(rows, row)
	})
}

func TestAPluginGetsASnapshotAndPatches(t *testing.T) {
	p, e := start(t, rig.EditorOptions{View: true}, rig.Asking)
	p.Model.Play(Bash("touch made").Saying("Making it."), Say("Made."))
	id := e.Execute("agentd.ask", "make it").Session
	e.AwaitMessage("agentd/view", `"state":"waiting"`)
	_, status := drawn(t, e)
	rig.Contains(t, status.Question.Title, "Run `touch made`")
	rig.Contains(t, status.Question.Reason, "Asked because")

	e.Execute("agentd.view", rig.Object{"session": id}) // as after the panel was closed
	e.Execute("agentd.choose", rig.Object{"question": status.Question.ID, "choice": "Allow"})
	awaitRow(t, e, "ending: Completed in 2 steps")
	want := []string{"prompt: make it", "answer: Making it.", "call: touch made", "choice: You chose “Allow”.", "answer: Made.", "ending: Completed in 2 steps"}
	rows, _ := drawn(t, e)
	rig.Equal(t, rows, want)
	rig.Equal(t, len(e.Received("window/showMessageRequest"))+len(e.Received("window/showMessage")), 0)

	e.Execute("agentd.undo")
	awaitRow(t, e, `undo: Undid "make it".`)
	rows, _ = drawn(t, e)
	rig.Equal(t, rows[:len(want)], want)
}

func TestAPluginFollowsARunInAnotherProcess(t *testing.T) {
	p, runner := start(t, rig.EditorOptions{})
	release := make(chan struct{})
	p.Model.Play(Say("First.").After(func() { <-release }), Say("Second."))
	id := runner.Execute("agentd.ask", "go").Session
	rig.Await(t, "the request", func() bool { return len(p.Model.Requests()) > 0 })

	watcher := newEditor(p, rig.EditorOptions{View: true})
	watcher.Execute("agentd.view", rig.Object{"session": id})
	watcher.Execute("agentd.send", rig.Object{"session": id, "prompt": "And more"})
	watcher.AwaitMessage("agentd/view", `"elsewhere":true,"queued":["And more"]`)
	close(release)
	awaitRow(t, watcher, "ending: Completed in 2 steps")
	rows, status := drawn(t, watcher)
	rig.Equal(t, rows[:4], []string{"prompt: go", "answer: First.", "prompt: And more", "answer: Second."})
	rig.Equal(t, []any{status.State, len(status.Queued)}, []any{present.Idle, 0})
}

func TestAFailedCommandSaysWhetherAModelIsMissing(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("../settings/config.toml", "")
	e := newEditor(p, rig.EditorOptions{View: true})
	for prompt, kind := range map[string]string{"go": "no_model", "": "failed"} {
		err := e.Try("workspace/executeCommand", rig.Command{Command: "agentd.ask", Arguments: []any{prompt}}, nil)
		failure, _ := errors.AsType[*jsonrpc2.Error](err)
		rig.Equal(t, string(failure.Data), `{"kind":"`+kind+`"}`)
	}
}
