package terminal

import (
	"os"
	"strings"

	"golang.org/x/term"

	"agentd/agent/present"
	"agentd/internal/text"
)

type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// diffColours go by the first character of a line.
var diffColours = map[byte]colour{'+': green, '-': red, '@': cyan}

// A style says whether an output takes colours.
type style bool

func styleFor(out *os.File) style {
	return style(IsTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// IsTerminal reports whether a file is one.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// paint returns s ready for a terminal. Whatever is in s stays text, so that all
// text from a model, a file or a command must come through here.
func (coloured style) paint(c colour, s string) string {
	s = text.Visible(s)
	if !coloured || c == plain || s == "" {
		return s
	}
	return "\x1b[" + string(c) + "m" + s + "\x1b[0m"
}

// indent returns lines indented under a tool call, coloured if they are a diff.
func (coloured style) indent(lines []string, otherwise colour, isDiff bool) string {
	var b strings.Builder
	for _, line := range lines {
		c := otherwise
		if isDiff {
			c = diffColours[line[0]]
		}
		b.WriteString("    " + coloured.paint(c, strings.TrimRight(line, "\r\n")) + "\n")
	}
	return b.String()
}

// details returns those of a question, indented.
func (coloured style) details(q *present.Question) string {
	lines := text.Lines(q.Details)
	if q.Diff && len(text.FileDiffs(q.Details)) == 1 {
		lines = lines[min(2, len(lines)):] // the question has named the file
	}
	return coloured.indent(lines, plain, q.Diff)
}

// indented returns a text as a block of its own, with nothing in it that a terminal would act on.
func indented(block string) string { return style(false).indent(text.Lines(block), plain, false) }
