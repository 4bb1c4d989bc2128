package screen

import (
	"bytes"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// longestCode is the most bytes that are taken for one escape code.
const longestCode = 4096

// A decoder is what a screen keeps to read its input.
type decoder struct {
	parser  *ansi.Parser // nil until the first escape code
	pending []byte       // the start of a character or of an escape code
}

// Print takes the next piece of the output.
func (s *Screen) Print(piece []byte) {
	s.decoder.pending = append(s.decoder.pending, piece...)
	input := s.decoder.pending
	for len(input) > 0 {
		taken := s.takeNext(input)
		if taken == 0 {
			break
		}
		input = input[taken:]
		s.scrollOutOfReach()
	}
	s.decoder.pending = append(s.decoder.pending[:0], input...)
}

// takeNext acts on the text, control character or escape code with which the input starts. It
// returns its length, or 0 if it is not complete.
func (s *Screen) takeNext(input []byte) int {
	switch first := input[0]; {
	case first == ansi.ESC:
		return s.takeCode(input)
	case first == ansi.CR:
		s.toColumn(0)
	case first == ansi.BS:
		s.toColumn(s.cursor.column - 1)
	case !isCommand(first):
		return s.takeText(input)
	}
	return 1
}

// isCommand reports whether a byte tells a terminal to do something other than to go on with the text.
func isCommand(b byte) bool {
	const commands = 1<<ansi.ESC | 1<<ansi.CR | 1<<ansi.BS | 1<<ansi.BEL | 1<<ansi.SO | 1<<ansi.SI
	return uint64(commands)>>b&1 != 0
}

// takeText is takeNext for text. Bytes that are none become question marks: a terminal shows nothing
// for the NUL between the names of find -print0, but the names are not one word.
func (s *Screen) takeText(input []byte) int {
	end := len(input)
	for i, b := range input {
		if b >= ' ' || b == '\n' || b == '\t' {
			continue
		}
		if isCommand(b) {
			end = i
			break
		}
		input[i] = '?'
	}
	if end == len(input) {
		end -= brokenEnd(input)
	}
	text := input[:end]
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("?"))
	}
	s.print(text)
	return end
}

// brokenEnd returns how many bytes at the end of a text are only the start of a character.
func brokenEnd(text []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(text); n++ {
		if !utf8.FullRune(text[len(text)-n:]) {
			return n
		}
	}
	return 0
}

// takeCode is takeNext for an escape code. One that does not end on its line is taken
// for stray bytes, so that it cannot swallow the rest of the output.
func (s *Screen) takeCode(input []byte) int {
	if s.decoder.parser == nil {
		s.decoder.parser = ansi.NewParser()
		s.decoder.parser.SetDataSize(longestCode)
	}
	parser := s.decoder.parser
	line, _, _ := bytes.Cut(input[:min(len(input), longestCode)], []byte("\n"))
	code, _, length, state := ansi.DecodeSequence(line, ansi.NormalState, parser)
	// A title or a link ends with two bytes, of which only the first may have come.
	mayGoOn := state != ansi.NormalState || len(line) == length+1 && line[length] == ansi.ESC
	switch {
	case mayGoOn && len(line) == len(input):
		return 0
	case state != ansi.NormalState:
		return 1
	case ansi.HasCsiPrefix(code):
		s.command(ansi.Cmd(parser.Command()), parser.Params())
	case string(code) == ansi.SaveCursor:
		s.saved = s.cursor
	case string(code) == ansi.RestoreCursor:
		s.restore()
	case string(code) == ansi.ReverseIndex:
		s.up()
	case string(code) == ansi.ResetInitialState:
		s.eraseInScreen(whole)
	}
	return max(length, 1)
}

// command carries out a control sequence that moves the cursor or erases. Any other, such as a colour, has no effect on the text.
func (s *Screen) command(cmd ansi.Cmd, params ansi.Params) {
	const largest = 1 << 16
	if cmd.Prefix() != 0 || cmd.Intermediate() != 0 {
		return
	}
	first, _, _ := params.Param(0, 0)
	count := min(max(first, 1), largest)
	switch cmd.Final() {
	case 'A':
		s.toRow(s.cursor.row - count)
	case 'B':
		s.toRow(s.cursor.row + count)
	case 'C':
		s.toColumn(s.cursor.column + count)
	case 'D':
		s.toColumn(s.cursor.column - count)
	case 'E':
		s.toRow(s.cursor.row + count)
		s.toColumn(0)
	case 'F':
		s.toRow(s.cursor.row - count)
		s.toColumn(0)
	case 'G':
		s.toColumn(count - 1)
	case 'H', 'f':
		column, _, _ := params.Param(1, 1)
		s.toPlace(position{row: count - 1, column: column - 1})
	case 'J':
		s.eraseInScreen(first)
	case 'K':
		s.eraseInLine(first)
	case 's':
		s.saved = s.cursor
	case 'u':
		s.restore()
	}
}

func (s *Screen) restore() {
	s.toRow(s.saved.row)
	s.toColumn(s.saved.column)
}
