package lsp_test

import (
	"testing"
	"time"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestRepeatedKeysDoNotAnswerTheNextQuestion(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, rig.Asking)
	b := open(p, e, "a.txt", "one\n")
	firstAction := func() rig.Command {
		var offered []struct{ Command rig.Command }
		e.Call("textDocument/codeAction", rig.Object{
			"textDocument": rig.Object{"uri": b.URI}, "range": b.RangeOf("one"), "context": rig.Object{"diagnostics": []any{}},
		}, &offered)
		return offered[0].Command
	}
	awaitAnswerFirst := func() {
		rig.Await(t, "an answer to come first", func() bool { return firstAction().Command == "agentd.choose" })
	}
	second := "second"
	// A busy machine can make a round too slow to count as repeated keys.
	rig.Await(t, "a quick round", func() bool {
		second += "x"
		p.Model.Play(Bash("touch first").And(Bash("touch " + second)))
		session := e.Execute("agentd.ask", "go").Session
		awaitAnswerFirst()
		began := time.Now()
		e.Pick(firstAction())
		e.AwaitMessage(diagnostics, "touch "+second)
		repeated := firstAction()
		quick := time.Since(began) < time.Second
		if quick {
			rig.Equal(t, repeated.Command, "agentd.status")
			e.Pick(repeated)
			e.AwaitMessage("window/showMessage", "touch "+second)
			awaitAnswerFirst()
		}
		e.Execute("agentd.stop")
		e.AwaitState(session, "ended")
		return quick
	})
	rig.Equal(t, p.Has(second), false)
}
