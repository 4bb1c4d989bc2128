package lsp_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const unconfined = "sandbox.enabled = false"

func TestASwitchCanBeSetBack(t *testing.T) {
	_, e := start(t, rig.EditorOptions{}, rig.Asking)
	rig.Contains(t, result(e, "agentd.configure"), `"switched":{}`)
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"model": "other", "approval": "ask"}), `"switched":{"model":"other","approval":"ask"}`)
	rig.Contains(t, execute(e, "agentd.configure", rig.Object{"reset": []string{"model", "provider"}}), "cannot be reset")
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"reset": []string{"approval"}}), `"switched":{"model":"other"}`, `"approval":"edits"`)
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"reset": []string{"model"}}), `"switched":{}`, `"model":"scripted"`)
}

func TestAStricterModeHoldsForALaterCallOfTheSameReply(t *testing.T) {
	p, e := start(t, rig.EditorOptions{View: true}, rig.Asking)
	// The write has been decided about by the time that the helper reports.
	tighten := func() { e.Execute("agentd.configure", rig.Object{"approval": "read-only", "model": "other"}) }
	results := e.Complete(Call("delegate", "task", "look").And(Write("a", "")), Say("Found.").After(tighten))
	rig.Failed(t, results[1], "denied")
	rig.Equal(t, p.Has("a"), false)
	e.AwaitMessage("agentd/view", `"model":"scripted","approval":"read-only"`)

	later := newEditor(p, rig.EditorOptions{View: true})
	later.Execute("agentd.view")
	later.AwaitMessage("agentd/view", `"model":"scripted","approval":"read-only"`)
}

func TestALooserModeWaitsForTheNextRun(t *testing.T) {
	_, e := start(t, rig.EditorOptions{}, `approval = "read-only"`)
	loosen := func() { e.Execute("agentd.configure", rig.Object{"approval": "edits"}) }
	rig.Failed(t, e.Complete(Write("a", "").After(loosen))[0], "denied")
	rig.Worked(t, e.Complete(Write("a", ""))...)
}

func TestAResetToAStricterModeHoldsAtOnce(t *testing.T) {
	_, e := start(t, rig.EditorOptions{}, `approval = "read-only"`)
	e.Execute("agentd.configure", rig.Object{"approval": "edits"})
	reset := func() { e.Execute("agentd.configure", rig.Object{"reset": []string{"approval"}}) }
	rig.Failed(t, e.Complete(Write("a", "").After(reset))[0], "denied")
}

func TestARunThatLeavesAutoAsksAndStaysStrictWhenResumed(t *testing.T) {
	for _, command := range []string{"agentd.ask", "agentd.auto"} {
		p, e := start(t, rig.EditorOptions{}, `approval = "auto"`, unconfined)
		tighten := func() { e.Execute("agentd.configure", rig.Object{"approval": "contained"}) } // which is "edits" with no sandbox
		p.Model.Play(Bash("touch a").After(tighten), Bash("touch b"), Bash("touch c"))
		id := e.Execute(command, "go").Session
		e.AwaitState(id, "waiting")
		e.Execute("agentd.stop")
		e.AwaitState(id, "ended")
		for range 2 {
			other := newEditor(p, rig.EditorOptions{})
			other.Execute("agentd.resume")
			other.AwaitState(id, "waiting")
			other.Execute("agentd.stop")
			other.AwaitState(id, "ended")
		}
		rig.Equal(t, p.Has("a") || p.Has("b") || p.Has("c"), false)
	}
}

func TestTheEffortCanBeSwitchedAndSetBack(t *testing.T) {
	_, e := start(t, rig.EditorOptions{Plugin: true}, `model.effort = "low"`)
	rig.Contains(t, result(e, "agentd.configure"), `"effort":"low","efforts":["off","low","medium","high","max"]`)
	rig.Contains(t, execute(e, "agentd.configure", rig.Object{"effort": "huge", "model": "other"}), `"huge" is not one of the efforts: off, low`)
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"effort": "high"}), `"switched":{"effort":"high"}`, `"effort":"high","efforts"`)
	e.Complete()
	rig.Contains(t, e.AwaitMessage("agentd/event", `"type":"start"`), `"effort":"high"`)
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"reset": []string{"effort"}}), `"switched":{}`, `"effort":"low"`)
}
