package lsp_test

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestOnlyATypedCommandGainsAPlace(t *testing.T) {
	for _, c := range []struct {
		plugin   bool
		argument any
		gains    bool
	}{
		{false, "go", true},
		{false, rig.Object{"prompt": "go"}, false},
		{true, "go", false},
		{true, rig.Object{"prompt": "go"}, false},
	} {
		p, e := start(t, rig.EditorOptions{Plugin: c.plugin})
		b := open(p, e, "a.txt", "one\nthe selection\n")
		e.Actions(b, b.RangeOf("the selection"))
		e.AwaitState(e.Execute("agentd.ask", c.argument).Session, "ended")
		rig.Equal(t, strings.Contains(p.Model.Requests()[0].Texts("user")[0], "the selection"), c.gains)
	}
}

func TestAnApprovalsActionNamesALongCommand(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: rig.Unsupported}, rig.Asking)
	b := open(p, e, "a.txt", "")
	p.Model.Play(Bash("touch first\ntouch second"))
	e.Execute("agentd.ask", "go")
	rig.Contains(t, e.AwaitMessage("window/showMessage", "code action"), "touch first ⏎ touch second")
	var actions []struct{ Title string }
	e.Call("textDocument/codeAction", rig.Object{"textDocument": rig.Object{"uri": b.URI}, "range": rig.Range{}, "context": rig.Object{}}, &actions)
	rig.Contains(t, actions[0].Title, "Allow: `touch first ⏎ touch second`")
}
