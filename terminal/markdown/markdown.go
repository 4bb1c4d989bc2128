// Package markdown draws a model's Markdown as lines for a terminal.
//
// It uses goldmark's parser alone. Its extensions would add most of a millisecond to every start
// of agentd, which is also the helper of each command, so tables are found here.
package markdown

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"

	"agentd/terminal/styled"
)

// Render returns a text as lines of a width. Only a line of code can be longer: left for the
// terminal to fold, it is copied in one piece.
func Render(document string, width int) []string {
	var lines []string
	for document != "" {
		var block string
		block, document = CutBlock(document)
		lines = paragraphs(lines, renderBlock(block, width))
	}
	return lines
}

// It knows no link definitions, which then stay in sight: a block cannot see those of another.
var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))
})

func renderBlock(block string, width int) []string {
	if isSlowToParse(block) {
		return styled.Wrap(width, styled.Plain.Span(strings.TrimRight(block, "\n")))
	}
	d := document(block)
	return d.children(d.parse(), width)
}

// A document is the source that the nodes of a tree point into.
type document []byte

func (d document) parse() ast.Node { return sharedParser().Parse(source.NewReader(d)) }

// paragraphs joins two groups of lines with a blank one.
func paragraphs(first, second []string) []string {
	if len(first) > 0 && len(second) > 0 {
		first = append(first, "")
	}
	return append(first, second...)
}

func (d document) children(parent ast.Node, width int) []string {
	var lines []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		// Whether a list is loose is known only at its end, when its start may be printed.
		if parent.Kind() == ast.KindListItem && !node.HasBlankPreviousLines() {
			lines = append(lines, d.block(node, width)...)
		} else {
			lines = paragraphs(lines, d.block(node, width))
		}
	}
	return lines
}

func (d document) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		style := styled.Bold
		if node.Level == 1 {
			style = style.With(styled.Underline)
		}
		return styled.Wrap(width, d.inline(node, style)...)
	case *ast.ThematicBreak:
		return []string{styled.Faint.Paint(strings.Repeat("─", max(min(width, 40), 1)))}
	case *ast.FencedCodeBlock:
		return code(string(node.Language(d)), d.lines(node))
	case *ast.CodeBlock:
		return code("", d.lines(node))
	case *ast.HTMLBlock:
		lines := d.lines(node)
		if node.HasClosure() {
			lines = append(lines, strings.TrimRight(string(node.ClosureLine.Value(d)), "\r\n"))
		}
		return styled.Wrap(width, styled.Plain.Span(strings.Join(lines, "\n")))
	case *ast.Blockquote:
		lines := d.children(node, width-2)
		for i, line := range lines {
			lines[i] = styled.Faint.Paint("│ ") + line
		}
		return lines
	case *ast.List:
		return d.list(node, width)
	}
	if lines, found := withTable(d.lines(node), width); found {
		return lines
	}
	return styled.Wrap(width, d.inline(node, styled.Plain)...)
}

func (d document) list(list *ast.List, width int) []string {
	var lines []string
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		mark := "• "
		if list.IsOrdered() {
			mark = strconv.Itoa(number) + ". "
			number++
		}
		content := d.children(item, width-styled.Width(mark))
		if len(content) == 0 {
			content = []string{""}
		}
		lines = append(lines, styled.Indent(mark, content)...)
	}
	return lines
}

// lines returns the source of a block.
func (d document) lines(node ast.Node) []string {
	lines := make([]string, node.Lines().Len())
	for i := range lines {
		segment := node.Lines().At(i)
		lines[i] = strings.TrimRight(string(segment.Value(d)), "\r\n")
	}
	return lines
}
