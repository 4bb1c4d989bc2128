package lsp_test

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const diagnostics = "textDocument/publishDiagnostics"

func awaitCleared(t *testing.T, e *rig.Editor) {
	rig.Await(t, "the question to go", func() bool {
		all := e.Received(diagnostics)
		return strings.Contains(all[len(all)-1], `"diagnostics":[]`)
	})
}

func TestAQuestionIsAPopUpAndADiagnostic(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: "Allow"}, rig.Asking)
	open(p, e, "a.txt", "")
	e.Complete(Bash("touch made"))
	rig.Equal(t, p.Has("made"), true)
	rig.Contains(t, e.AwaitMessage("window/showMessageRequest", "touch made"), `[{"title":"Allow"},{"title":"Always Allow"},{"title":"Deny"}]`)
	rig.Contains(t, e.AwaitMessage(diagnostics, "touch made"), `"source":"agentd"`)
	awaitCleared(t, e)
}

func TestAnApprovalStaysOpenInline(t *testing.T) {
	for _, answer := range []string{rig.Ignore, rig.Dismiss, rig.Unsupported} {
		p, e := start(t, rig.EditorOptions{Answer: answer}, rig.Asking)
		b := open(p, e, "origin.txt", "one\ntwo\n")
		open(p, e, "later.txt", "")
		p.Model.Play(Bash("touch made"))
		session := e.Execute("agentd.ask", rig.Object{"prompt": "go", "uri": b.URI, "range": b.RangeOf("two")}).Session
		e.AwaitMessage("window/showMessageRequest", "touch made")
		e.AwaitState(session, "waiting")

		b.Type("one", "one\nmore")
		rig.Contains(t, e.AwaitMessage(diagnostics, `"start":{"line":2,`), "origin.txt")
		var lenses []struct{ Command struct{ Title string } }
		e.Call("textDocument/codeLens", rig.Object{"textDocument": rig.Object{"uri": b.URI}}, &lenses)
		rig.Equal(t, len(lenses), 3)
		actions := e.Actions(b, b.RangeOf("two"), rig.Object{"range": b.RangeOf("two"), "message": "", "source": "agentd"})
		rig.Equal(t, actions["Fix with agent"].Command, "")

		e.Close(b)
		rig.Contains(t, e.AwaitMessage(diagnostics, "later.txt"), "touch made")
		e.Pick(actions["Deny"])
		e.Pick(actions["Allow"]) // too late
		e.AwaitState(session, "ended")
		rig.Failed(t, p.Results()[0], "denied")
		awaitCleared(t, e)
	}
}

func TestAChoiceGoesOnlyToTheQuestionThatIsMeant(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, rig.Asking)
	var sessions []string
	for _, name := range []string{"first", "second"} {
		p.Model.Play(Bash("touch " + name))
		sessions = append(sessions, e.Execute("agentd.ask", "go").Session)
		e.AwaitMessage("window/showMessageRequest", name)
	}
	rig.Contains(t, execute(e, "agentd.choose", "Allow"), "several questions")
	e.Execute("agentd.choose", rig.Object{"session": sessions[0], "choice": "Allow"})
	e.AwaitState(sessions[0], "ended")
	e.Execute("agentd.choose", "Deny")
	e.AwaitState(sessions[1], "ended")
	rig.Equal(t, []bool{p.Has("first"), p.Has("second")}, []bool{true, false})
}

func TestARewindSaysWhichFileWasNotRewound(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "flag", "left\n")
	var script []Reply
	for i := range 13 { // no two calls are alike, so none is blocked
		script = append(script, Write(strings.Repeat("./", i)+"flag", []string{"right\n", "left\n"}[i%2]))
	}
	p.Model.Play(script...)
	session := e.Execute("agentd.ask", rig.Object{"prompt": "go", "uri": b.URI}).Session
	e.AwaitState(session, "waiting")
	b.Type(b.Text(), "typed\n")
	p.Model.Play()
	e.Execute("agentd.choose", "Rewind")
	e.AwaitState(session, "ended")
	rig.Contains(t, e.AwaitMessage("window/showMessage", "Rewound"), "1 file was not rewound", "flag is left alone")
	rig.Contains(t, lastRequest(p, "user"), "flag was not rewound")
	rig.Lacks(t, lastRequest(p, "user"), "are back")
	rig.Equal(t, b.Text(), "typed\n")
}
