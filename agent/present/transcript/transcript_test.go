package transcript

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	source "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/test/rig"
)

// outline returns the top-level blocks of a document, as a parser that is not ours sees them,
// and the kinds of node in it that a viewer would act on.
func outline(document string) (blocks, live []string) {
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(source.NewReader([]byte(document)))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n.Kind() {
		case ast.KindHTMLBlock, ast.KindRawHTML, ast.KindImage, ast.KindLink:
			live = append(live, n.Kind().String())
		}
		if entering && n.Parent() == root {
			blocks = append(blocks, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return blocks, live
}

func TestNoTextLeavesItsPlace(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", " ", "    ", "\t", "\n", "\n", "\n\n", "\r", "`", "`", "``", "```", "~~~", "`<b>`", `\`, "|", "\n|-|-|\n", "\n---\n", "- ", "> ", "1. ", "*",
		"<b>", "<!--", "</blockquote>", "<", "![a](b)", "[a]", "]", "(b)", "\n[a]: b\n", "## You", "http://a.test/", "www.a.test", "a@b.test",
	})
	document := func(s string) string {
		view := present.New("1")
		for _, e := range []event.Event{
			event.Start{}, event.Prompt{Text: s, About: s + ":1"}, event.Reasoning{Text: s}, event.Text{Text: s}, event.Warning{Text: s}, event.Notice{Text: s},
			event.ToolCall{ID: "1", Tool: s, Subject: strings.ReplaceAll(s, "\n", "")}, event.ToolResult{ID: "1", Text: s, Error: s},
			event.ToolCall{ID: "2", Tool: "a", Subject: "a\n" + s}, event.ToolResult{ID: "2", Diff: s},
			event.Explanation{Text: s}, event.Question{Text: s}, event.Answer{Choice: s}, event.Undo{Prompt: s},
			event.Report{Headline: s, Lines: []event.ReportLine{{Section: "A", Label: "b", Text: s}, {Text: s, Code: true}, {Text: s, Status: "done"}, {Text: s, Depth: 1}, {Text: s, Depth: 1, Code: true}}}, event.Rollback{Reason: s}, event.Result{Detail: s},
		} {
			view.Apply(e)
		}
		return Markdown("1", view)
	}
	want, _ := outline(document("a"))
	rig.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(pieces, 1, 25).Draw(t, "pieces"), "")
		if strings.TrimSpace(s) == "" {
			t.Skip()
		}
		if got, live := outline(document(s)); fmt.Sprint(got) != fmt.Sprint(want) || live != nil {
			t.Fatalf("%q makes %v, with %v:\n%s", s, got, live, document(s))
		}
	})
}
