package nvim

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestGopls(t *testing.T) {
	rig.Need(t, "gopls")
	e := newEditor(t)
	e.allowGo()
	e.Configure(`editor.diagnostics_wait = "60s"`) // so a wait that is not cut short fails the test
	e.init += `
vim.lsp.config("gopls", { cmd = { "gopls" }, filetypes = { "go" }, root_markers = { "go.mod" } })
vim.lsp.enable("gopls")`
	e.Write("go.mod", "module shop\n\ngo 1.22\n")
	e.Write("main.go", "package shop\n\nvar é, sum = \"😀\", total()\n\nvar old int = \"\"\n")
	e.Write("total.go", "package shop\n\nfunc total() int { return 1 }\n")
	e.Write("notes", notes)
	symbol := func(tool, path string, more ...any) scripted.Reply {
		return scripted.Call(tool, append([]any{"path", path, "line", 3, "symbol", "total"}, more...)...)
	}
	e.Model.Play(
		scripted.Edit("main.go", "total()", "total(2)"),
		scripted.Edit("main.go", "total(2)", "total()"),
		scripted.Edit("total.go", "return 1", "return missing"),
		scripted.Edit("total.go", "missing", "2"),
		scripted.Edit("notes", "two", "total"),
		symbol("find_definition", "main.go"),
		symbol("find_references", "total.go"),
		scripted.Call("find_definition", "path", "notes", "line", 2, "symbol", "total"),
		scripted.Edit("main.go", "int = ", "= "),
		symbol("rename_symbol", "main.go", "new_name", "grand"),
	)
	e.play("main.go")

	results := e.Results()
	rig.Contains(t, results[0], "1 new error", "main.go:3: too many arguments")
	rig.Contains(t, results[2], "1 new error", "total.go:3: undefined: missing")
	for _, quiet := range []int{1, 3, 4} {
		rig.Lacks(t, results[quiet], "new error")
	}
	rig.Contains(t, results[5], "total.go:3")
	rig.Contains(t, results[6], "main.go:3")
	rig.Contains(t, results[7], "no language server")
	rig.Worked(t, results[9])
	rig.Contains(t, e.Read("main.go"), "\"😀\", grand()\n")
	rig.Contains(t, e.Read("total.go"), "func grand() int { return 2 }")
}
