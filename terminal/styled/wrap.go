package styled

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A cell is one character as a reader sees it.
type cell struct {
	text  string
	width int
	style Style
}

// Wrap breaks spans into lines of a width: at line feeds, between words, and within a word that
// is longer than a line. It returns at least one.
func Wrap(width int, spans ...Span) []string {
	width = max(width, 2) // a wide character must fit
	var lines []string
	for _, cells := range cellsOf(spans) {
		for {
			end := lineEnd(cells, width)
			lines = append(lines, paintCells(cells[:end]))
			cells = cells[end:]
			for len(cells) > 0 && cells[0].text == " " {
				cells = cells[1:]
			}
			if len(cells) == 0 {
				break
			}
		}
	}
	return lines
}

// cellsOf returns the cells between each line feed and the next.
func cellsOf(spans []Span) [][]cell {
	var all [][]cell
	var line []cell
	for _, span := range spans {
		for rest := visible(span.Text); rest != ""; {
			character, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			rest = rest[len(character):]
			if character == "\n" {
				all = append(all, line)
				line = nil
			} else {
				line = append(line, cell{character, width, span.Style})
			}
		}
	}
	return append(all, line)
}

// closingMarks are the wide characters that must not start a line.
const closingMarks = "、。，．：；！？）」』】》"

// lineEnd returns how many of the cells go on the first line.
func lineEnd(cells []cell, width int) int {
	used, lastBreak := 0, 0
	hasWord := false
	for i, c := range cells {
		// Chinese and Japanese have no spaces, and break between any two characters.
		if hasWord && (c.text == " " || cells[i-1].text == " " || c.width > 1 && !strings.Contains(closingMarks, c.text)) {
			lastBreak = i
		}
		hasWord = hasWord || c.text != " "
		used += c.width
		switch {
		case used <= width:
		case lastBreak > 0:
			return lastBreak
		default:
			return max(i, 1)
		}
	}
	return len(cells)
}

func paintCells(cells []cell) string {
	for len(cells) > 0 && cells[len(cells)-1].text == " " {
		cells = cells[:len(cells)-1]
	}
	var line strings.Builder
	for len(cells) > 0 {
		style := cells[0].style
		end := slices.IndexFunc(cells, func(c cell) bool { return c.style != style })
		if end < 0 {
			end = len(cells)
		}
		var span strings.Builder
		for _, c := range cells[:end] {
			span.WriteString(c.text)
		}
		line.WriteString(style.around(span.String()))
		cells = cells[end:]
	}
	return line.String()
}
