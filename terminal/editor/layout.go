package editor

import (
	"slices"
	"strings"

	"agentd/terminal/styled"
)

// A row is the part of the text that is on one line of the screen, without any line feed.
type row struct{ start, end int }

func widthOf(text string) int { return styled.Width(styled.Plain.Paint(text)) }

// rows wraps the text at words. A row keeps the space that it ends in, so that the cursor has a place everywhere.
func (e *Editor) rows(width int) []row {
	var rows []row
	start, used, afterSpace := 0, 0, 0
	for i := 0; i < len(e.text); {
		character := firstCharacter(e.text[i:])
		end := i + len(character)
		if strings.HasSuffix(character, "\n") {
			rows = append(rows, row{start, i})
			start = end
			used = 0
			i = end
			continue
		}
		columns := widthOf(character)
		for used+columns > width && i > start {
			next := i
			if afterSpace > start {
				next = afterSpace
			}
			rows = append(rows, row{start, next})
			start = next
			used = widthOf(e.text[start:i])
		}
		if character == " " {
			afterSpace = end
		}
		used += columns
		i = end
	}
	return append(rows, row{start, len(e.text)})
}

// place returns the cursor's column and row.
func (e *Editor) place(rows []row) (x, y int) {
	y = slices.IndexFunc(rows, func(r row) bool { return r.start > e.cursor }) - 1
	if y < 0 {
		y = len(rows) - 1
	}
	return widthOf(e.text[rows[y].start:e.cursor]), y
}

// View returns at most so many lines around the cursor, and its place in them.
func (e *Editor) View(width, height int) (lines []string, x, y int) {
	rows := e.rows(width)
	x, y = e.place(rows)
	top := max(min(y-height/2, len(rows)-height), 0)
	for _, r := range rows[top:min(top+height, len(rows))] {
		lines = append(lines, styled.Plain.Paint(e.text[r.start:r.end]))
	}
	return lines, x, y - top
}

// MoveRows moves the cursor down or up on the screen, and reports whether there was such a row.
func (e *Editor) MoveRows(down, width int) bool {
	rows := e.rows(width)
	x, y := e.place(rows)
	y += down
	if y < 0 || y >= len(rows) {
		return false
	}
	e.typing = false
	e.cursor = rows[y].start
	for e.cursor < rows[y].end {
		character := firstCharacter(e.text[e.cursor:])
		end := e.cursor + len(character)
		x -= widthOf(character)
		if x < 0 || y+1 < len(rows) && end == rows[y+1].start {
			break
		}
		e.cursor = end
	}
	return true
}
