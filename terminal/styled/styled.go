// Package styled turns text into lines for a terminal. Whatever is in the text stays text, so
// all that a model, a file or a command has said must come through here.
//
// It uses only the terminal's own palette, which suits its background, light or dark.
package styled

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentd/internal/text"
)

// A Style is the parameters of the escape code that sets it.
type Style string

// The styles.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Faint     Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

const tab = "    "

// With returns both styles at once.
func (s Style) With(other Style) Style { return Style(text.Join(";", string(s), string(other))) }

// Paint returns words in the style, on one line.
func (s Style) Paint(words string) string {
	return s.around(strings.ReplaceAll(visible(words), "\n", " "))
}

// Span returns words in the style, to be wrapped.
func (s Style) Span(words string) Span { return Span{Text: words, Style: s} }

func (s Style) around(words string) string {
	if s == Plain || words == "" {
		return words
	}
	return "\x1b[" + string(s) + "m" + words + "\x1b[m"
}

func visible(words string) string { return strings.ReplaceAll(text.Visible(words), "\t", tab) }

// A Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Line returns spans on one line, however long.
func Line(spans ...Span) string {
	var line strings.Builder
	for _, span := range spans {
		line.WriteString(span.Style.Paint(span.Text))
	}
	return line.String()
}

// Width returns how many columns a line takes.
func Width(line string) int { return ansi.StringWidth(line) }

// Cut shortens a line to a width.
func Cut(line string, width int) string { return ansi.Truncate(line, width, "…") }

// Fold breaks a line wherever it reaches a width, as a terminal would.
func Fold(line string, width int) []string {
	if Width(line) <= width {
		return []string{line}
	}
	var rows []string
	open := "" // the escape code of a span that goes on in the next row
	for row := range strings.SplitSeq(ansi.Hardwrap(line, max(width, 2), true), "\n") {
		row = open + row
		open = ""
		if start := strings.LastIndex(row, "\x1b["); start >= 0 && !strings.HasPrefix(row[start:], "\x1b[m") {
			open = row[start : start+strings.IndexByte(row[start:], 'm')+1]
			row += "\x1b[m"
		}
		rows = append(rows, row)
	}
	return rows
}

// Indent puts a mark before the first of some lines, and as many spaces before the others.
func Indent(mark string, lines []string) []string {
	indented := make([]string, len(lines))
	spaces := strings.Repeat(" ", Width(mark))
	for i, line := range lines {
		switch {
		case i == 0:
			indented[i] = mark + line
		case line != "":
			indented[i] = spaces + line
		}
	}
	return indented
}

// Hang wraps spans to a width, behind a mark.
func Hang(mark string, width int, spans ...Span) []string {
	return Indent(mark, Wrap(width-Width(mark), spans...))
}
