package lsp_test

import (
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestACustomCommandIsACodeAction(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a.txt", "some code\n")
	p.Write(".agentd/commands/audit.md", "Audit this.")
	p.Write(".agentd/commands/empty.md", "")
	e.AwaitState(e.Pick(e.Actions(b, b.RangeOf("code"))["Agent: audit"]).Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "Audit this.\n\nThe user has selected a.txt:1")

	var listed []rig.Object
	e.Call("workspace/executeCommand", rig.Command{Command: "agentd.commands"}, &listed)
	rig.Equal(t, listed, []rig.Object{{"name": "audit", "description": "Audit this."}})
	rig.Equal(t, strings.Count(strings.Join(e.Received("window/showMessage"), ""), "empty.md:1"), 1)
}
