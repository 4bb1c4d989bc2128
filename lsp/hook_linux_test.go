package lsp_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

const formatter = `hooks.after_call = ["sed -i 's/ *= */ = /' a"]`

func TestAHookFormatsAnUnsavedBufferAndLeavesTheDisk(t *testing.T) {
	rig.Require(t, workspace.Enforced().Namespaces, "there are no namespaces here")
	p, e := start(t, rig.EditorOptions{Plugin: true}, formatter)
	const saved = "a = 1\n\n\n\nend\n"
	b := open(p, e, "a", saved)
	b.Type("end", "typed")
	results := e.Complete(Read("a"), Edit("a", "a = 1", "a=2"), Edit("a", "a = 2", "a=3"))
	rig.Worked(t, results...)
	rig.Contains(t, results[1], "+a = 2")
	rig.Lacks(t, lastRequest(p, "user"), "has changed")
	rig.Equal(t, []string{b.Text(), p.Read("a")}, []string{"a = 3\n\n\n\ntyped\n", saved})
	rig.Equal(t, pending(e), "a:0-1:a = 1")
	e.Execute("agentd.undo")
	rig.Await(t, "the undo", func() bool { return b.Text() == "a = 1\n\n\n\ntyped\n" })
}

func TestAHooksChangeIsKeptByAnEditorThatHasNotReloadedTheFile(t *testing.T) {
	rig.Require(t, workspace.Enforced().Namespaces, "there are no namespaces here")
	p, e := start(t, rig.EditorOptions{Plugin: true, Formats: func(text string) string { return text }}, formatter)
	b := open(p, e, "a", "a = 1\nb = 1\n")
	rig.Worked(t, e.Complete(Edit("a", "a = 1", "a=2"), Edit("a", "a = 2\nb = 1", "a = 2\nb=2"))...)
	rig.Lacks(t, lastRequest(p, "user"), "has changed")
	rig.Equal(t, b.Text(), "a = 2\nb = 2\n")
}
