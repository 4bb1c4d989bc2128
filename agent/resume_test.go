package agent_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// abandon plays a script, and then closes the editor.
func (h *harness) abandon(auto bool, settings map[string]any, script ...Reply) {
	ctx, cancel := context.WithCancelCause(h.t.Context())
	defer cancel(nil)
	h.Model.Play(append(script, Reply{Raw: func(_ http.ResponseWriter, r *http.Request) {
		cancel(event.ErrEditorClosed)
		<-r.Context().Done()
	}})...)
	h.with(func(a *agent.Agent) {
		run, err := a.Start(ctx, agent.Request{Prompt: "go", Auto: auto, Settings: settings})
		rig.Must(h.t, err)
		for range run.Events() {
		}
		_, unfinished := a.Unfinished()
		rig.Equal(h.t, unfinished, true)
	})
}

func TestAnAbandonedRunGoesOnWithWhatItHadLeft(t *testing.T) {
	h := newAuto(t, "model.input_price = 0", "model.output_price = 100")
	costly := MakePlan("Build")
	costly.Tokens = 2000
	h.abandon(true, map[string]any{"auto.cost": 0.4, "auto.approval": "edits"}, Reply{Tokens: 100}, costly, Say("Planned."))
	result := h.run(agent.Request{Session: "last"}, Mark(1, "done"))
	start := last[event.Start](h)
	rig.Equal(t, []any{start.Approval, start.Auto.Cost, last[event.Turn](h).Number}, []any{"edits", 0.4, 2})
	// The result has this run's cost beside its steps, and the session counts each run once.
	totals := h.view.Snapshot().Totals
	rig.Equal(t, fmt.Sprintf("%.3f %.3f %.3f %.3f", *result.Cost, start.Auto.Spent, *h.stats().Cost, *totals.Session.Cost), "0.002 0.211 0.213 0.213")
	rig.Contains(t, last[event.Report](h).Text, "$0.2130 of $0.40")
	h.with(func(a *agent.Agent) {
		_, unfinished := a.Unfinished()
		rig.Equal(t, unfinished, false)
	})
}

func TestTheEstimateOfAnAbandonedRunStaysOneInTheNextReport(t *testing.T) {
	h := newAuto(t, "model.input_price = 1", "model.output_price = 1")
	withoutUsage := Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Planned."},"finish_reason":"stop"}]}`, "\n\ndata: [DONE]\n\n")
	}}
	h.abandon(true, nil, MakePlan("Build"), withoutUsage)
	h.run(agent.Request{Session: "last"}, Mark(1, "done"))
	rig.Contains(t, last[event.Report](h).Text, "turns, at most $")
}

func TestAnAbandonedRunKeepsItsCheck(t *testing.T) {
	h := newAuto(t)
	h.abandon(true, map[string]any{"auto.check": "false"}, MakePlan("Build"))
	rig.Equal(t, h.run(agent.Request{Session: "last"}, Mark(1, "done")).Stop, event.Unverified)
}

func TestAnAbandonedRunGetsNoLooserAMode(t *testing.T) {
	h := newHarness(t)
	h.abandon(false, map[string]any{"approval": "read-only"})
	h.run(agent.Request{Session: "last"}, Write("a", ""))
	rig.Equal(t, h.Has("a"), false)

	// After a run that has ended, the settings hold again.
	h.run(agent.Request{Session: "last"}, Write("a", ""))
	rig.Equal(t, h.Has("a"), true)
}

// At a token for each byte, the history alone would cost more than is left.
func TestAResumedRunGoesByTheTokensThatWereCounted(t *testing.T) {
	h := newAuto(t, "model.input_price = 3", "model.output_price = 15", "auto.cost = 0.6")
	script := []Reply{MakePlan("Read")}
	for _, name := range []string{"a", "b", "c", "d"} {
		h.Write(name, strings.Repeat("a line with as many words in it as code has, in "+name+"\n", 500))
		script = append(script, Read(name))
	}
	h.abandon(true, nil, append(script, Call("list_tasks"))...)
	result := h.run(agent.Request{Session: "last"}, Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, *result.Cost <= 0.6}, []any{event.Completed, true})
}
