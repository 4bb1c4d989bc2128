package lsp_test

import (
	"encoding/json"
	"errors"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// The tests in real editors put gopls behind these requests.

func at(p *rig.Project, name string, line int, message string) rig.Object {
	place := rig.Position{Line: line - 1}
	return rig.Object{"uri": "file://" + p.Path(name), "range": rig.Range{Start: place, End: place}, "message": message}
}

func TestOnlyNewErrorsGoToTheModel(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.go", "old\n")
	p.Write(".env", "")
	e := newEditor(p, rig.EditorOptions{Language: func(_ string, params json.RawMessage) (any, error) {
		var asked struct{ Wait int }
		if _ = json.Unmarshal(params, &asked); asked.Wait == 0 {
			return []rig.Object{at(p, "a.go", 1, "was there")}, nil
		}
		return []rig.Object{at(p, "a.go", 2, "was there"), at(p, "b.go", 7, "undefined: old"), at(p, ".env", 1, "a secret"), at(p, "../outside", 1, "not ours")}, nil
	}})
	rig.Equal(t, e.Complete(Edit("a.go", "old", "new")), []string{"Edited a.go\nThe editor now reports 1 new error:\nb.go:7: undefined: old"})
}

func TestSymbolsGoThroughTheEditor(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.go", "// 🚀 sum\nf(\"🚀\", summary, sum)\n")
	p.Write("b.go", "func sum() {}\n")
	p.Write("../outside.go", "sum\n")
	name := ""
	edit := func(line, from int) []rig.Object {
		return []rig.Object{{"range": rig.Range{Start: rig.Position{Line: line, Character: from}, End: rig.Position{Line: line, Character: from + 3}}, "newText": name}}
	}
	e := newEditor(p, rig.EditorOptions{Settings: rig.Object{"editor.diagnostics_wait": "0s"}, Language: func(method string, params json.RawMessage) (any, error) {
		var asked struct {
			Position rig.Position
			NewName  string
		}
		_ = json.Unmarshal(params, &asked)
		name = asked.NewName
		changes := rig.Object{"file://" + p.Path("a.go"): edit(1, 17), "file://" + p.Path("b.go"): edit(0, 5)}
		switch {
		case asked.Position != rig.Position{Line: 1, Character: 17}:
			return nil, errors.New("no identifier here")
		case method == "agentd/locations":
			return []rig.Object{at(p, "b.go", 1, ""), at(p, "../outside.go", 1, "")}, nil
		case asked.NewName == "stale":
			changes["file://"+p.Path("b.go")] = edit(0, 7)
		case asked.NewName == "far":
			changes["file://"+p.Path("../outside.go")] = edit(0, 0)
		}
		return rig.Object{"changes": changes}, nil
	}})
	b := e.Open("a.go")
	call := func(tool string, line int, more ...any) Reply {
		return Call(tool, append([]any{"path", "a.go", "line", line, "symbol", "sum"}, more...)...)
	}
	results := e.Complete(call("find_definition", 2), call("find_references", 1), call("find_references", 3),
		call("rename_symbol", 2, "new_name", "far"), call("rename_symbol", 2, "new_name", "stale"), call("rename_symbol", 2, "new_name", "total"))
	rig.Equal(t, results[0], "b.go:1: func sum() {}\n"+p.Root+"/outside.go:1\n")
	rig.Contains(t, results[1], "error: failed", "no identifier here", "grep_files")
	rig.Failed(t, results[2], "invalid_args")
	rig.Failed(t, results[3], "outside_workspace")
	rig.Failed(t, results[4], "stale")
	rig.Equal(t, results[5], "Renamed sum to total in 2 of 2 files: a.go, b.go")
	rig.Equal(t, []string{b.Text(), p.Read("b.go"), p.Read("../outside.go")}, []string{"// 🚀 sum\nf(\"🚀\", summary, total)\n", "func total() {}\n", "sum\n"})
}
