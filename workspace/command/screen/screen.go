// Package screen turns what a program prints into the text that a terminal would be left showing,
// with its scrollback: no escape codes, and only the last frame of whatever was redrawn.
package screen

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// reach is how many bytes above the cursor can still be redrawn, at least.
	reach = 32 << 10

	// A line wraps after so many characters, which keeps each edit cheap. A wrap leaves no mark in the text.
	width = 4096

	// height is the most rows that the cursor moves at once.
	height = 500
)

// A Screen takes a program's output in pieces, however they split a character or an escape code.
type Screen struct {
	scrolled func(text []byte)
	redact   func(line string) string
	decoder  decoder

	above []byte   // the lines above the cursor's, with their ends
	line  []rune   // the cursor's
	below []string // the nearest is the last

	cursor position
	saved  position
	paged  bool // the program has taken the whole screen, whose top is row 0 since then
	moved  bool // the cursor has gone back or up since the last edit
}

type position struct{ row, column int }

// New returns a screen that hands its text to scrolled once that can no longer change. It calls
// redact on a line that is about to be overwritten, since what is left of a secret cannot be recognised.
func New(scrolled func(text []byte), redact func(line string) string) *Screen {
	return &Screen{scrolled: scrolled, redact: redact}
}

// Scroll hands on all the lines above the cursor, and returns the text that remains.
func (s *Screen) Scroll() (rest string) {
	s.scrolled(s.above)
	s.above = s.above[:0]
	lines := []string{string(s.line)}
	for _, line := range slices.Backward(s.below) {
		lines = append(lines, line)
	}
	rest = strings.Join(lines, "\n")
	if len(s.below) > 0 && strings.HasSuffix(rest, "\n") { // rows that were erased are no content
		rest = strings.TrimLeft(strings.TrimRight(rest, "\n")+"\n", "\n")
	}
	return rest
}

// scrollOutOfReach bounds the memory that the screen takes.
func (s *Screen) scrollOutOfReach() {
	if len(s.above) < 4*reach {
		return
	}
	gone := len(s.above) - reach
	if end := bytes.IndexByte(s.above[gone:], '\n'); end >= 0 {
		gone += end + 1
	} else {
		gone = len(s.above)
	}
	s.scrolled(s.above[:gone])
	s.above = append(s.above[:0], s.above[gone:]...)
}

// print writes valid text that has no control characters but tabs and line feeds.
func (s *Screen) print(text []byte) {
	for len(text) > 0 {
		// Most output is whole lines at the bottom, which need not be taken apart.
		if len(s.line) == 0 && len(s.below) == 0 && s.cursor.column == 0 {
			end := bytes.LastIndexByte(text, '\n') + 1
			s.above = append(s.above, text[:end]...)
			s.cursor.row += bytes.Count(text[:end], []byte("\n"))
			text = text[end:]
		}
		part, rest, endsLine := bytes.Cut(text, []byte("\n"))
		s.printInLine(part)
		if endsLine {
			s.newLine()
		}
		text = rest
	}
}

func (s *Screen) printInLine(text []byte) {
	if len(text) >= width && s.cursor.column == len(s.line) { // it would only wrap
		s.pushLine()
		s.above = append(s.above, text...)
		s.cursor.column = 0
		return
	}
	for _, r := range string(text) {
		s.put(r)
	}
}

func (s *Screen) put(r rune) {
	if s.moved {
		s.beginEdit()
	}
	if s.cursor.column < len(s.line) {
		s.line[s.cursor.column] = r
		s.cursor.column++
		return
	}
	for len(s.line) < s.cursor.column {
		s.line = append(s.line, ' ')
	}
	s.line = append(s.line, r)
	s.cursor.column++
	if len(s.line) >= width {
		s.pushLine()
		s.cursor.column = 0
	}
}

// beginEdit keeps an edit from leaving a part of a secret behind.
func (s *Screen) beginEdit() {
	s.moved = false
	if s.cursor.column >= len(s.line) {
		return
	}
	line := string(s.line)
	redacted := s.redact(line)
	switch {
	case redacted == line:
	case s.cursor.column == 0:
		s.line = s.line[:0]
	default:
		s.line = []rune(redacted)
		s.cursor.column = len(s.line)
	}
}

// pushLine moves the text of the cursor's line to the end of what is above.
func (s *Screen) pushLine() {
	for _, r := range s.line {
		s.above = utf8.AppendRune(s.above, r)
	}
	s.line = s.line[:0]
}

func (s *Screen) newLine() {
	s.down()
	s.toColumn(0)
}

func (s *Screen) down() {
	s.pushLine()
	s.above = append(s.above, '\n')
	s.cursor.row++
	if last := len(s.below) - 1; last >= 0 {
		s.line = []rune(s.below[last])
		s.below = s.below[:last]
		s.moved = true
	}
}

// up does nothing if the line above has scrolled away, or has wrapped.
func (s *Screen) up() {
	earlier, found := bytes.CutSuffix(s.above, []byte("\n"))
	if !found {
		return
	}
	from := max(len(earlier)-width, 0)
	start := from + bytes.LastIndexByte(earlier[from:], '\n') + 1
	if start == from && from > 0 {
		return
	}
	s.below = append(s.below, string(s.line))
	s.line = bytes.Runes(earlier[start:])
	s.above = earlier[:start]
	s.cursor.row--
	s.moved = true
}

func (s *Screen) toRow(row int) {
	for range min(s.cursor.row-row, height) {
		s.up()
	}
	// As at the bottom of a terminal, the cursor adds no rows, but for one to go on in.
	for range min(row-s.cursor.row, len(s.below)) {
		s.down()
	}
	if row > s.cursor.row && len(s.line) > 0 {
		s.down()
	}
}

func (s *Screen) toColumn(column int) {
	const widestGap = 200 // programs go far right to find the edge
	s.cursor.column = max(min(column, len(s.line)+widestGap), 0)
	s.moved = true
}

// The parts of a line or of the screen, as the codes that erase number them.
const (
	fromCursor = 0
	toCursor   = 1
	whole      = 2
)

func (s *Screen) eraseInLine(part int) {
	if part == whole || part == fromCursor && s.cursor.column == 0 {
		s.line = s.line[:0]
		return
	}
	s.beginEdit()
	switch {
	case part == fromCursor:
		s.line = s.line[:min(s.cursor.column, len(s.line))]
	case s.cursor.column+1 >= len(s.line):
		s.line = s.line[:0]
	default:
		for i := range s.cursor.column + 1 {
			s.line[i] = ' '
		}
	}
}

func (s *Screen) eraseInScreen(part int) {
	switch part {
	case fromCursor:
		s.eraseInLine(fromCursor)
		s.below = nil
	case toCursor:
		s.eraseInLine(toCursor)
	case whole:
		s.toPlace(position{})
		s.eraseInScreen(fromCursor)
	}
}

// toPlace goes to a place on the whole screen. What was printed before the program
// first did so is no frame of its, and stays as scrollback.
func (s *Screen) toPlace(place position) {
	if !s.paged {
		s.toRow(s.cursor.row + len(s.below) + 1)
		s.Scroll()
		s.cursor.row = 0
		s.paged = true
	}
	s.toRow(place.row)
	s.toColumn(place.column)
}
