package chat

import (
	"strings"

	"agentd/terminal/markdown"
	"agentd/terminal/styled"
)

// An answer is the model's text while it comes in. All of it stays live for as long as it fits, since
// a model may take it back. Beyond that its start is printed: whole blocks, and then lines of a long one.
type answer struct {
	printed string // the source of the blocks that are printed
	begun   string // the source of the next, as it was when lines of it were last printed
	lines   int    // how many of those
	width   int    // at which they were drawn, and so the rest of that block must be

	drawn struct {
		source string
		width  int
		lines  []string
	}
}

func (a *answer) isBegun() bool { return a.printed != "" || a.lines > 0 }

// goesOnAs reports whether a text still starts with what is printed.
func (a *answer) goesOnAs(text string) bool {
	return strings.HasPrefix(text, strings.TrimSpace(a.printed+a.begun))
}

// advance prints what does not fit in the room, and returns the rest.
func (a *answer) advance(out *page, text string, width, room int) block {
	for {
		source := a.rest(text)
		live := a.draw(source, width)
		excess := 1 - room // for the blank line above it
		for _, line := range live.lines {
			excess += len(styled.Fold(line, width))
		}
		if excess <= 0 {
			return live
		}
		if first, rest := markdown.CutBlock(source); rest != "" {
			out.add(a.draw(first, width))
			*a = answer{printed: a.printed + first}
			continue
		}
		// The last lines may yet be wrapped anew, and all of a table may: the frame cuts what is too long.
		const unsettled = 2
		count := min(excess, len(live.lines)-unsettled)
		if count <= 0 || markdown.EndsInTable(source) {
			return live
		}
		if a.lines == 0 {
			a.width = width
		}
		a.lines += count
		a.begun = source
		out.add(block{lines: live.lines[:count], continues: live.continues})
		return block{lines: live.lines[count:], continues: true}
	}
}

// finish prints all that is left.
func (a *answer) finish(out *page, text string, width int) {
	out.add(a.draw(a.rest(text), width))
	*a = answer{}
}

func (a *answer) rest(text string) string { return text[min(len(a.printed), len(text)):] }

// draw returns the lines of some blocks that are not printed yet.
func (a *answer) draw(source string, width int) block {
	if a.lines == 0 {
		return block{lines: a.render(source, width)}
	}
	first, rest := markdown.CutBlock(source)
	lines := a.render(first, a.width)
	more := page{lines: append([]string{}, lines[min(a.lines, len(lines)):]...)}
	more.add(block{lines: markdown.Render(rest, width)})
	return block{lines: more.lines, continues: true}
}

// render remembers its last result, which each key and each tick would ask for again.
func (a *answer) render(source string, width int) []string {
	if a.drawn.source != source || a.drawn.width != width {
		a.drawn.source = source
		a.drawn.width = width
		a.drawn.lines = markdown.Render(source, width)
	}
	return a.drawn.lines
}
