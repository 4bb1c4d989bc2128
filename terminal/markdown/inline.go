package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"agentd/internal/text"
	"agentd/terminal/styled"
)

// inline returns the text within a node.
func (d document) inline(parent ast.Node, style styled.Style) []styled.Span {
	var spans []styled.Span
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			spans = append(spans, style.Span(d.words(node)))
		case *ast.CodeSpan:
			spans = append(spans, d.inline(node, style.With(styled.Cyan))...)
		case *ast.Emphasis:
			if mark := d.markInName(node); mark != "" {
				spans = slices.Concat(spans, []styled.Span{style.Span(mark)}, d.inline(node, style), []styled.Span{style.Span(mark)})
				continue
			}
			emphasis := styled.Italic
			if node.Level > 1 {
				emphasis = styled.Bold
			}
			spans = append(spans, d.inline(node, style.With(emphasis))...)
		case *ast.Link:
			spans = append(spans, d.link(node, string(node.Destination), style)...)
		case *ast.Image:
			spans = append(spans, d.link(node, string(node.Destination), style)...)
		case *ast.AutoLink:
			spans = append(spans, style.With(styled.Underline).Span(string(node.Label(d))))
		case *ast.RawHTML: // more likely a type, such as List<String>
			spans = append(spans, style.Span(string(node.Segments.Value(d))))
		}
	}
	return spans
}

// markInName returns the characters of an emphasis that is more likely part of a name or a sum, such as
// __init__.py, src/**/*.go or 2*3*4, or else "".
func (d document) markInName(node *ast.Emphasis) string {
	first, isText := node.FirstChild().(*ast.Text)
	if !isText || first.Segment.Start < node.Level {
		return ""
	}
	start := first.Segment.Start - node.Level
	mark := string(d[start:first.Segment.Start])
	isDunder := mark == "__" && node.ChildCount() == 1 && !bytes.ContainsRune(first.Value(d), ' ')
	followsName := start > 0 && d[start-1] < utf8.RuneSelf && (d[start-1] == '/' || text.IsWordPart(rune(d[start-1])))
	if isDunder || followsName {
		return mark
	}
	return ""
}

func (d document) words(node *ast.Text) string {
	words := node.Value(d)
	if node.IsRaw() {
		return strings.ReplaceAll(string(words), "\n", " ")
	}
	words = util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(words)))
	// A model that ends a line means that, whatever Markdown says.
	if node.SoftLineBreak() || node.HardLineBreak() {
		return string(words) + "\n"
	}
	return string(words)
}

// link shows where a link leads, so that its words cannot hide that.
func (d document) link(node ast.Node, destination string, style styled.Style) []styled.Span {
	spans := d.inline(node, style.With(styled.Underline))
	var label strings.Builder
	for _, span := range spans {
		label.WriteString(span.Text)
	}
	if label.String() == destination || destination == "" {
		return spans
	}
	return append(spans, styled.Faint.Span(" ("+destination+")"))
}
