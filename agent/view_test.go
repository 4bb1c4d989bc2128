package agent_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/present"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/internal/text"
	"agentd/test/rig"
)

// A picture is what a plugin makes of a snapshot and its patches.
type picture struct {
	Rows   []present.Row
	Status *present.Status
	Totals *present.Totals
	Plan   *present.Plan
}

func (p *picture) Apply(patch present.Patch) {
	if patch.From != nil {
		p.Rows = append(p.Rows[:*patch.From], patch.Rows...)
	}
	if patch.Append != "" {
		p.Rows[len(p.Rows)-1].Text += patch.Append
	}
	p.Status = cmp.Or(patch.Status, p.Status)
	p.Totals = cmp.Or(patch.Totals, p.Totals)
	p.Plan = cmp.Or(patch.Plan, p.Plan)
}

func (p picture) String() string {
	data, _ := json.MarshalIndent(p, "", " ")
	return string(data)
}

// checkSameStory follows every run of every test: a door that was there all along shows
// what one shows that opens the session afterwards.
func (h *harness) checkSameStory(a *agent.Agent, result event.Result, live picture) {
	h.t.Helper()
	if result.Stop == event.Internal {
		return // the store has failed
	}
	info, err := a.Session(result.Session)
	rig.Must(h.t, err)
	view, err := a.View(info)
	rig.Must(h.t, err)
	var replayed picture
	replayed.Apply(view.Snapshot())
	replayed.Rows = view.Rows()
	if len(live.Rows) > 200 {
		live.Rows = h.view.Rows() // the snapshot has shortened some
	}
	if live.String() != replayed.String() {
		h.t.Errorf("live and replayed differ:\n%s", text.Unified("view", live.String(), replayed.String()))
	}
}

// rowsOf returns a line for each row.
func rowsOf(view *present.Presenter) string {
	var b strings.Builder
	for _, row := range view.Rows() {
		if row.Call != nil {
			b.WriteString(row.Call.Verb + " ")
		}
		b.WriteString(row.String() + "\n")
	}
	return b.String()
}

// begins is a reply that says a few words, and then nothing until it is hung up on.
func begins(words string) Reply {
	return Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", words)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}}
}

// stopAt stops the run at the first event of a type.
func stopAt[E event.Event](h *harness) {
	h.onEvent = func(run *agent.Run, e event.Event) {
		if _, ok := e.(E); ok {
			h.onEvent = nil
			run.Stop()
		}
	}
}

func TestOnlyTheExitStatusFailsACommand(t *testing.T) {
	h := newAuto(t)
	h.complete(Bash("echo 'exit status 3'"), Bash("echo 'exit status 0'; exit 4"), Bash("echo; echo progress_guard_warning: none"))
	rows := h.view.Rows()
	rig.Equal(t, []any{rows[1].Call.State, *rows[1].Call.ExitCode, rows[1].Remark}, []any{present.CallDone, 0, ""})
	rig.Equal(t, []any{rows[2].Call.State, *rows[2].Call.ExitCode, rows[2].Remark}, []any{present.CallFailed, 4, "exit 4"})
	rig.Contains(t, rows[3].Call.Output, "progress_guard_warning: none")
}

func TestAStopInMidAnswerKeepsTheTextAndCallsTheCostAnEstimate(t *testing.T) {
	h := newHarness(t, "model.input_price = 3", "model.output_price = 15")
	stopAt[event.Text](h)
	result := h.run(agent.Request{}, begins("The cause is"))
	rig.Equal(t, []any{result.Stop, result.Estimated}, []any{event.Cancelled, true})
	rig.Contains(t, rowsOf(h.view), "The cause is (stopped in mid-answer)\nStopped, at most $0.0")
	h.run(agent.Request{Session: "last"})
	rig.Contains(t, h.lastRequest(""), "The cause is\n[agentd] The run was stopped at this point")
	rig.Contains(t, h.view.Snapshot().Totals.Session.Money, "at most $")
}

func TestAStopAtAnApprovalIsNoRefusal(t *testing.T) {
	for _, asked := range []Reply{Bash("touch made"), Write(".git/hooks/pre-commit", "x").And(Bash("touch made"))} {
		h := newHarness(t, edits)
		h.Model.Play(asked)
		h.with(func(a *agent.Agent) {
			run, err := a.Start(t.Context(), agent.Request{Prompt: "go", Attended: true})
			rig.Must(t, err)
			for e := range run.Events() {
				if _, asks := e.(event.Question); asks {
					break
				}
			}
		}) // to close the agent is to close the editor
		h.run(agent.Request{Session: "last"})
		rig.Failed(t, h.Results()[len(h.Results())-1], "interrupted")
		rig.Lacks(t, h.lastRequest(""), "said no")
	}
}

func TestAttachedFilesGiveWayWhenTheyDoNotFit(t *testing.T) {
	h := newHarness(t)
	req := agent.Request{Prompt: "Compare these"}
	for i := range 25 {
		content := strings.Repeat(fmt.Sprintf("line of file %d\n", i), 1500)
		req.Context = append(req.Context, agent.Focus{Path: h.Path(fmt.Sprint(i, ".txt")), First: 1, Last: 1500, Text: content})
	}
	rig.Equal(t, h.run(req).Stop, event.Completed)
	rig.Lacks(t, h.lastRequest("system"), "line of file")
	rig.Contains(t, h.lastRequest("user"), "Compare these", "selected 0.txt", "selected 24.txt", "Read the file for the rest")
	rig.Contains(t, h.lastRequest("user"), req.Context[0].Text, req.Context[7].Text)
	rig.Contains(t, rowsOf(h.view), "Shortened long messages and attached files")
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "And now?"}).Stop, event.Completed)
	rig.Equal(t, len(h.Model.Requests()[1].Body) < 128_000*3, true)
}

func TestTheStatusNamesWhatTheRunWaitsFor(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "a\n")
	var statuses []string
	h.onEvent = func(_ *agent.Run, _ event.Event) {
		status := h.view.Status()
		statuses = slices.Compact(append(statuses, text.Join(" | ", status.Doing, status.Retry)))
	}
	h.complete(refuse(429, "Slow down"), Bash("sleep 0.2").And(Read("a.txt")))
	rig.Equal(t, statuses, []string{
		"Starting", "Thinking", "Trying again in 0:01 | the server answered 429: Slow down",
		"Thinking", "Run sleep 0.2", "Read a.txt", "Thinking", "Writing", "Thinking", "",
	})
}

func TestANoteOfAgentdsIsNotTheUsersAndLeavesTheGuardAlone(t *testing.T) {
	h := newHarness(t, "guard.limit = 3")
	h.Write("a.txt", "a\n")
	told := make(chan struct{})
	h.onEvent = func(run *agent.Run, e event.Event) {
		if step, ok := e.(event.Step); ok && step.Number == 2 {
			rig.Must(t, run.Tell("The editor closed."))
			close(told)
		}
	}
	read := Read("a.txt")
	results := h.complete(read, read.After(func() { <-told }), read, read)
	rig.Failed(t, results[3], "blocked")
	rig.Contains(t, h.lastRequest("user"), "[agentd] The editor closed.")
	for _, row := range h.view.Rows()[1:] {
		rig.Equal(t, row.Kind == present.PromptRow, false)
	}
}

func TestASecondAutonomousTaskStartsWithoutTheFinishedPlan(t *testing.T) {
	h := newAuto(t)
	h.run(agent.Request{Auto: true}, MakePlan("First"), Mark(1, "done"))
	rig.Equal(t, h.view.Plan().Progress, "1 of 1 task")
	stopAt[event.Text](h)
	result := h.run(agent.Request{Auto: true, Session: "last", Prompt: "Next"}, begins("Well"))
	rig.Equal(t, []int{len(h.view.Plan().Tasks), result.Tasks.Total}, []int{0, 0})
}

func TestNoStopIsShownInInnerWords(t *testing.T) {
	h := newAuto(t, "auto.turns = 1", "limits.steps = 2")
	h.run(agent.Request{Auto: true}, MakePlan("First"), Mark(1, "in_progress"))
	h.run(agent.Request{Session: "last", Prompt: "Again"}, Read("a"), Read("b"))
	h.run(agent.Request{Session: "last", Prompt: "Again", Timeout: 300 * time.Millisecond}, begins("Well"))
	h.run(agent.Request{Session: "last", Prompt: "Again"}, Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	}})
	shown := rowsOf(h.view)
	rig.Contains(t, shown, "Task 1 in progress", "at the turn limit", "at the step limit", "timeout of 0.3 seconds", "a wait of 1 hour)")
	rig.Lacks(t, shown, "in_progress", "_limit", "not_found", "1h0m")
}

func TestAnotherDoorSeesTheQueuedMessageAndTheWholeCost(t *testing.T) {
	h := newHarness(t, "model.input_price = 3", "model.output_price = 15")
	h.onEvent = func(run *agent.Run, e event.Event) {
		if said, ok := e.(event.Text); !ok || said.Text != "Well" {
			return
		}
		rig.Must(t, run.Steer("Use tabs"))
		h.with(func(other *agent.Agent) {
			info, err := other.Session(agent.Last)
			rig.Must(t, err)
			view, err := other.View(info)
			rig.Must(t, err)
			rig.Equal(t, []any{view.Status().Elsewhere, view.Status().Queued}, []any{true, []string{"Use tabs"}})
			rig.Equal(t, view.Snapshot().Totals, h.view.Snapshot().Totals)
			rig.Equal(t, view.Snapshot().Totals.Run.Output, 20)
		})
		run.Stop()
	}
	h.run(agent.Request{}, Call("delegate", "task", "Look"), Say("Nothing."), begins("Well"))
	rig.Contains(t, rowsOf(h.view), "Well (stopped in mid-answer)\nUse tabs\n")
	rig.Equal(t, len(h.view.Status().Queued), 0)
}

func TestASessionsStateCanBeHadAtAnyRecord(t *testing.T) {
	h := newAuto(t)
	result := h.run(agent.Request{Auto: true}, MakePlan("First"), Write("a.txt", "a"), Mark(1, "done"))
	store, err := session.Open(h.State)
	rig.Must(t, err)
	defer store.Close()
	log, err := store.Log(result.Session)
	rig.Must(t, err)
	var stages []string
	for n := range len(log) + 1 {
		state := log.StateAt(n)
		stages = append(stages, fmt.Sprint(state.Turns, len(state.Plan.Tasks), state.Changed.Files.Since(0), state.Plan.Count(plan.Done), state.Run.Result != nil))
	}
	rig.Equal(t, slices.Compact(stages), []string{"0 0 [] 0 false", "1 0 [] 0 false", "1 1 [] 0 false", "1 1 [a.txt] 0 false", "1 1 [a.txt] 1 false", "1 1 [a.txt] 1 true"})
}
