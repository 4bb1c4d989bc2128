package agent_test

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/internal/text"
	"agentd/test/rig"
	"agentd/workspace"
	"agentd/workspace/changes"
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

// The dump's second workspace has a session that was rewound to before "Add two", and a fork of it.
func TestAStoredRewindCanStillBeRedone(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/formats/9.sql")
	rig.Must(t, os.CopyFS(filepath.Join(h.State, "copies"), os.DirFS("testdata/formats/9.copies")))
	h.folders = []string{filepath.Dir(h.Write("../project-2/one", "1\n"))}
	h.with(func(a *agent.Agent) {
		sessions, err := a.Sessions(false)
		rig.Must(t, err)
		rig.Equal(t, []string{sessions[0].State, sessions[1].State}, []string{session.Forked, "completed"})
	})
	rig.Contains(t, h.redo(), `the rewind to before "Add two"`)
	rig.Equal(t, h.Read("../project-2/two"), "2\n")
}

// The dump's third workspace has an isolated session, whose first turn has been applied and whose second has not.
func TestAStoredCopyCanStillBeApplied(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/formats/10.sql")
	rig.Must(t, os.CopyFS(h.State, os.DirFS("testdata/formats/10.state")))
	h.sh(`cd ../state/isolated/*; chmod 644 tree/*/a.txt; sed -i.bak "s#\"/tmp/project#\"$OLDPWD#" about.json`)
	h.folders = []string{filepath.Dir(h.Write("../project-3/a.txt", "first\nmine\nthree\nfour\n"))}
	rig.Contains(t, h.merge(), `Applied "Change the first line"`)
	rig.Equal(t, h.Read("../project-3/a.txt"), "first\nmine\nthree\nlast\n")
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

// In the dump, a.txt waits for review and b.txt has been kept.
func TestAStoredReviewIsStillThere(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/formats/7.sql")
	rig.Must(t, os.CopyFS(filepath.Join(h.State, "copies"), os.DirFS("testdata/formats/7.copies")))
	h.Write("a.txt", "two\n")
	h.Write("b.txt", "b\n")
	ws := workspace.New(nil)
	defer ws.Close()
	rig.Must(t, ws.AddFolder(h.Dir))
	review := ws.NewReview(func(string) {})
	a := agent.New(agent.Options{Workspace: ws, Settings: config.Sources{Env: h.Env}, Review: review})
	defer a.Close()
	rig.Must(t, a.Recall("last"))
	rig.Equal(t, review.Files(), []string{h.Path("a.txt")})
	rig.Equal(t, review.Hunks(h.Path("a.txt")), []changes.Hunk{{ID: "1", End: 1, Removed: "one\n"}})
}

// The build that was released wrote this store, and printed these events from it. It has a session
// from an editor, an autonomous one that was killed and resumed, and one that was only killed.
func TestTheReleasedBuildsStoreOpensWhole(t *testing.T) {
	const folder = "testdata/released/"
	fixture := func(name string) string {
		data, err := os.ReadFile(folder + name)
		rig.Must(t, err)
		return string(data)
	}
	h := newHarness(t, edits, "model.input_price = 1", "model.output_price = 1")
	restore(h, folder+"store.sql")
	for name, content := range map[string]string{"a.txt": "one\n", "b.txt": "b\n", "c.txt": "c\n", "e.txt": "e\n", "made": "exit status 3\n", "first": ""} {
		h.Write(name, content)
	}
	h.Write(".agentd.toml", "[permissions]\nallow = [\"touch trusted\"]\n")
	h.Write(fmt.Sprintf("../state/trust/%x", sha256.Sum256([]byte(h.Dir))), fixture("trust"))

	var sessions []session.Info
	var replayed []event.Event
	h.with(func(a *agent.Agent) {
		var err error
		sessions, err = a.Sessions(false)
		rig.Must(t, err)
		for _, info := range sessions {
			events, err := a.Events(info)
			rig.Must(t, err)
			replayed = append(replayed, events...)
		}
	})
	printed := text.Lines(strings.ReplaceAll(fixture("events.jsonl"), "/tmp/project", h.Dir))
	// A replay now has the plan that a resumed run starts from, as the live run had.
	resumed := slices.IndexFunc(replayed, func(e event.Event) bool {
		start, ok := e.(event.Start)
		return ok && start.Auto != nil && start.Auto.Spent > 0
	})
	rig.Equal(t, replayed[resumed+1].Type(), "plan")
	replayed = slices.Delete(replayed, resumed+1, resumed+2)
	// And the reasoning, which was stored but not shown.
	replayed = slices.DeleteFunc(replayed, func(e event.Event) bool { return e.Type() == "reasoning" })
	if len(replayed) != len(printed) {
		t.Fatalf("%d events are replayed, and %d were printed", len(replayed), len(printed))
	}
	for i, line := range printed {
		var was, is map[string]any
		data, err := event.Marshal(replayed[i])
		rig.Must(t, errors.Join(err, json.Unmarshal([]byte(line), &was), json.Unmarshal(data, &is)))
		// These were wrong or missing, and the rest must be as it was.
		if was["type"] == "tool_call" || was["tool"] == "update_task" {
			delete(was, "subject")
		}
		if was["text"] == "Wrote c." && was["type"] == "result" {
			rig.Equal(t, fmt.Sprintf("%.2f %.2f", was["cost"], is["cost"]), "0.08 0.04")
			delete(was, "cost")
		}
		for field, value := range was {
			rig.Equal(t, map[string]any{field: is[field]}, map[string]any{field: value})
		}
	}
	rig.Equal(t, fmt.Sprintf("%.6f", *h.stats().Cost), "0.138744")

	// The plan goes on with the money that it had left.
	result := h.run(agent.Request{Session: sessions[0].ID}, Mark(2, "done"))
	rig.Equal(t, []any{result.Stop, result.Tasks.Done, fmt.Sprintf("%.2f", last[event.Start](h).Auto.Spent)}, []any{event.Completed, 2, "0.05"})

	// The grant and the trusted settings hold, with nobody to ask. The selection has left the system prompt.
	h.run(agent.Request{Session: sessions[2].ID, Prompt: "go on"}, Bash("echo 'exit status 3' > made; cat made"), Bash("touch trusted"))
	rig.Equal(t, h.Has("trusted"), true)
	rig.Lacks(t, h.lastRequest("tool"), "denied")
	rig.Lacks(t, h.lastRequest("system"), "has selected")
	rig.Contains(t, h.lastRequest("user"), "Add b\n\nThe user has selected a.txt:1:")
	rig.Contains(t, rowsOf(h.view), "Investigate Find the tide table", "Run ls missing (exit 2)", "cat made\n")

	rig.Contains(t, h.undo(), "go on")
	rig.Contains(t, h.undo(), "Write e and f", "removed e.txt")
	rig.Contains(t, h.undo(), "Write c and d", "removed c.txt", "removed first")
	rig.Contains(t, h.undo(), "Add b", "removed b.txt", "removed made")
}

func TestAStoreIsNotUpgradedUnderAnOlderRun(t *testing.T) {
	h := newHarness(t)
	restore(h, "testdata/released/store.sql")
	h.Write("../state/locks/older", "")
	running := flock.New(filepath.Join(h.State, "locks", "older"))
	rig.Must(t, running.Lock())
	h.with(func(a *agent.Agent) {
		_, err := a.Sessions(false)
		rig.Contains(t, fmt.Sprint(err), "an older agentd is still running a session")
		rig.Must(t, running.Close())
		sessions, err := a.Sessions(false)
		rig.Equal(t, []any{len(sessions), err}, []any{3, nil})
	})
}

// sql changes the store behind agentd's back.
func (h *harness) sql(statement string) {
	db, err := sql.Open("sqlite", filepath.Join(h.State, "agentd.db"))
	rig.Must(h.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	rig.Must(h.t, err)
}

// age makes every stored record so many days older.
func (h *harness) age(days int) {
	db, err := sql.Open("sqlite", filepath.Join(h.State, "agentd.db"))
	rig.Must(h.t, err)
	defer db.Close()
	_, err = db.Exec(`UPDATE log SET time = time - ? * 86400000`, days)
	rig.Must(h.t, err)
}
