package lsp_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAHunkIsRevertedInTheFilesOwnBytes(t *testing.T) {
	const comment = "// \x8d\x60\x82\xcc\x97\xbf\x8b\xe0\x82\xf0\x8c\x76\x8e\x5a\x82\xb7\x82\xe9 \x87\x90" // Shift-JIS
	for name, c := range map[string]struct{ before, want string }{
		"CR":        {"one\rtwo\rthree\r", "ONE\rtwo\rthree\r"},
		"Shift-JIS": {"one\n" + comment + "\nthree\n", "ONE\n" + comment + "\nthree\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Write("a", c.before)
			e := newEditor(p, rig.EditorOptions{})
			e.Complete(Edit("a", "one", "ONE"), Edit("a", "three", "THREE"))
			rig.Equal(t, pending(e), "a:0-1:one a:2-3:three")
			e.Execute("agentd.revert", rig.Object{"uri": "file://" + p.Path("a"), "range": rig.Range{Start: rig.Position{Line: 2}, End: rig.Position{Line: 2}}})
			rig.Await(t, "the revert", func() bool { return p.Read("a") == c.want })
		})
	}
}
