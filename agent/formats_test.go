package agent_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// restore makes the store from the dump of a released format, moved to the test's project.
func restore(h *harness, dump string) {
	data, err := os.ReadFile(dump)
	rig.Must(h.t, err)
	rig.Must(h.t, os.MkdirAll(h.State, 0o700))
	db, err := sql.Open("sqlite", filepath.Join(h.State, "agentd.db"))
	rig.Must(h.t, err)
	defer db.Close()
	_, err = db.Exec("PRAGMA journal_mode = WAL;" + strings.ReplaceAll(string(data), "/tmp/project", h.Dir))
	rig.Must(h.t, err)
}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/formats/*.sql")
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			h := newHarness(t)
			restore(h, dump)
			h.with(func(a *agent.Agent) {
				session, err := a.Session("last")
				rig.Must(t, err)
				rig.Equal(t, []string{session.Title, session.State, session.Result.Text}, []string{"Change one to two", "completed", "Added b."})
				events, err := a.Events(session)
				rig.Must(t, err)
				rig.Contains(t, fmt.Sprint(events), "-one\n+two", "no progress", "Always Allow", "Changed one to two.", "Now add b")
			})
			h.Write("b.txt", "changed since\n")
			h.run(agent.Request{Session: "last", Prompt: "go on"}, Bash("touch made"), Write("b.txt", ""))
			rig.Contains(t, string(h.Model.Requests()[0].Body), "You are agentd", "Look first.", "progress_guard_warning", "has selected .agentd.toml:1", "Someone else")
			rig.Equal(t, h.Results()[6], "exit status 0")
			rig.Failed(t, h.Results()[7], "stale")
		})
	}

	// The newest format must have its dump too.
	h := newHarness(t)
	h.complete()
	version := h.Read("../state/agentd.db")[63] // the last byte of user_version
	rig.Equal(t, len(dumps), int(version))
}

func TestStoredChangesCanStillBeUndone(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/formats/2.sql")
	h.Write("a.txt", "two\nmine\n")
	h.Write("made", "")
	rig.Contains(t, h.undo(), "Change one to two")
	rig.Equal(t, []any{h.Read("a.txt"), h.Has("made")}, []any{"one\nmine\n", false})
}

// The dump has a summary, a dropped reply, a rewound loop and signed reasoning.
func TestAStoredHistoryFoldsAsItDid(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/folds.sql")
	h.serve("/v1/messages", nil, `model.provider = "anthropic"`)
	h.run(agent.Request{Session: "last", Prompt: "go on"}, wires["anthropic"].final)
	rig.Contains(t, h.body(0), "has been summarised", "First answer.", "The user rewound", "Second answer.", `"signature":"SIGNED"`)
	rig.Lacks(t, h.body(0), "Hm. Hm.", "open_sesame", "error: blocked")
	rig.Equal(t, h.stats().Discarded.Count, 1)
}

// The dump has an autonomous run that completed, and one that was killed in a command with
// mail in its inbox.
func TestAStoredAutonomousRunGoesOn(t *testing.T) {
	h := newAuto(t)
	restore(h, "testdata/formats/3.sql")
	id := ""
	h.with(func(a *agent.Agent) {
		sessions, err := a.Sessions(false)
		rig.Must(t, err)
		id = sessions[1].ID
		events, err := a.Events(sessions[1])
		rig.Must(t, err)
		rig.Contains(t, fmt.Sprint(events), "Use tabs", "background process p1", "[x] 1. Write c (verified", "passed: test -f c.txt", "{3 50}")
	})
	result := h.run(agent.Request{Session: id}, Mark(1, "done"), Mark(2, "done"))
	rig.Equal(t, []any{result.Stop, result.Tasks.Done}, []any{event.Completed, 2})
	rig.Contains(t, h.lastRequest(""), "error: interrupted", "Keep it short")
}

// The dump's second workspace had an ignored file removed, a .venv made and a commit added.
func TestStoredCopiesCanStillBeRestored(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/formats/5.sql")
	rig.Must(t, os.CopyFS(filepath.Join(h.State, "copies"), os.DirFS("testdata/formats/5.copies")))
	h.Dir += "2"
	h.folders = []string{h.Dir}
	h.Write(".venv/installed", "")
	rig.Contains(t, h.undo(), "Clean up", "removed .venv")
	rig.Equal(t, h.Read("rows"), "ignored\n")
}
