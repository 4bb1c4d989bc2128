package lsp_test

import (
	"encoding/json"
	"os/exec"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestARewindAndItsRedoGoThroughAnUnsavedBuffer(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true, View: true})
	b := open(p, e, "a.txt", "zero\n\n\n\nend\n")
	e.Complete(Edit("a.txt", "zero", "one"))
	b.Type("end", "mine")
	rig.Contains(t, result(e, "agentd.rewind", rig.Object{"message": 1}), `"input":`, "Rewound")
	rig.Equal(t, []string{b.Text(), pending(e)}, []string{"zero\n\n\n\nmine\n", ""})

	e.Execute("agentd.redo")
	rig.Equal(t, []string{b.Text(), p.Read("a.txt")}, []string{"one\n\n\n\nmine\n", "zero\n\n\n\nend\n"})
	rig.Contains(t, pending(e), "zero") // the agent's line is under review again
	rig.Lacks(t, pending(e), "end")
	rig.Contains(t, execute(e, "agentd.rewind", "two"), "not the number")
	rig.Contains(t, execute(e, "agentd.rewind", 2), "no message 2")
}

func TestPlanningAndGoingBackWithoutAPlugin(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: "Not Now"})
	p.Model.Play(MakePlan("Write a"), Say("Ready."), Write("a", ""), MakePlan("Write b"), Say("Ready."), Write("b", ""))
	id := e.Execute("agentd.plan", "add a file").Session
	e.AwaitMessage("window/showMessageRequest", "Start Alone")
	e.AwaitState(id, "ended")
	e.AwaitState(e.Execute("agentd.resume", "call it b").Session, "ended")
	rig.Equal(t, p.Has("a"), false)
	e.AwaitState(e.Execute("agentd.resume").Session, "ended")
	rig.Equal(t, p.Has("b"), true)

	e.Execute("agentd.rewind", "3 files")
	e.AwaitMessage("window/showMessage", "Rewound the files")
	rig.Equal(t, p.Has("b"), false)
}

func TestACommandFromTheBoxSwitchesAndStarts(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true, View: true}, rig.Asking)
	p.Write("src/main.go", "")
	rig.Contains(t, result(e, "agentd.slash", "/model other"), `"switched":{"model":"other"}`)
	rig.Contains(t, result(e, "agentd.configure"), `"model":"other"`)
	rig.Contains(t, execute(e, "agentd.slash", "/modell"), "Did you mean /model?")
	rig.Contains(t, result(e, "agentd.commands", rig.Object{"builtins": true}), `"rewind"`)
	rig.Contains(t, result(e, "agentd.files", "mai"), `"name":"src/main.go"`)
	rig.Contains(t, execute(e, "agentd.ask", " /undo"), "not sent to the model")
	rig.Contains(t, execute(e, "agentd.slash", "/cost."), "Did you mean /cost?")
	rig.Equal(t, len(p.Model.Requests()), 0)

	p.Model.Play(Bash("touch a"))
	id := e.Execute("agentd.slash", "/init").Session
	e.AwaitState(id, "waiting")
	rig.Contains(t, execute(e, "agentd.slash", rig.Object{"prompt": "/init", "session": id}), "still at work")
	e.Execute("agentd.stop")
	e.AwaitState(id, "ended")
}

func TestAFindingFollowsItsLineAndCanBeFixed(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	git := exec.Command(rig.Need(t, "git"), "init", "-q", p.Dir)
	git.Env = p.Env
	rig.Must(t, git.Run())
	b := open(p, e, "a.txt", "one\ntwo\n")
	b.Type("two", "too")
	shown := func() (last struct{ Diagnostics []rig.Object }) {
		all := e.Received("textDocument/publishDiagnostics")
		rig.Must(t, json.Unmarshal([]byte(all[len(all)-1]), &last))
		return last
	}
	p.Model.Play(Say("- a.txt:2: high: A typo."))
	e.AwaitState(e.Execute("agentd.send", "/review").Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "+too")
	e.AwaitMessage("textDocument/publishDiagnostics", "A typo.")

	b.Type("one", "zero\none")
	e.AwaitMessage("textDocument/publishDiagnostics", `"start":{"line":2`)
	p.Model.Play(Write("other.txt", ""))
	actions := e.Actions(b, b.RangeOf("too"), shown().Diagnostics...)
	e.AwaitState(e.Pick(actions["Fix with agent"]).Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "line 3: A typo.")
	rig.Await(t, "the finding to go", func() bool { return len(shown().Diagnostics) == 0 })
	e.Execute("agentd.undo")
	rig.Await(t, "the finding to come back", func() bool { return len(shown().Diagnostics) == 1 })
	e.Pick(actions["Dismiss finding"])
	rig.Await(t, "the finding to go", func() bool { return len(shown().Diagnostics) == 0 })
}

func TestWordsFromOutsideTheBoxReviseAWaitingPlan(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true})
	p.Model.Play(MakePlan("Write a"))
	id := e.Execute("agentd.plan", "add a file").Session
	e.AwaitState(id, "ended")
	for _, command := range []string{"agentd.ask", "agentd.resume"} {
		p.Model.Play(Write("a", ""))
		e.AwaitState(e.Execute(command, rig.Object{"prompt": "keep it short", "session": id}).Session, "ended")
	}
	rig.Equal(t, p.Has("a"), false)
	rig.Contains(t, execute(e, "agentd.slash", rig.Object{"prompt": "/init", "session": id}), "a plan is waiting")
	rig.Contains(t, result(e, "agentd.sessions"), `"outcome":"planned"`)
	rig.Contains(t, result(e, "agentd.rewind", 1), `"input":"/plan add a file"`)
}
