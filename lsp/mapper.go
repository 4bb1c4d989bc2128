package lsp

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// An encoding is how the editor counts positions.
type encoding struct {
	units protocol.PositionEncodingKind

	// LSP ends a line at a lone CR too, but in several editors that is an ordinary
	// character, unless the document has no other line endings.
	plainCR bool
}

// A mapper converts between LSP positions and byte offsets in one text. Every such
// conversion is made here.
//
// A position past the end of its line means that end, before the line ending, and
// one past the last line means the end of the text. A position inside a character
// means its start, and so does an offset inside a CRLF.
type mapper struct {
	text   string
	units  protocol.PositionEncodingKind
	loneCR bool // a lone CR ends a line

	// The line last visited, so that conversions in order take one pass in all.
	line  uint32
	start int
}

func (e encoding) mapper(text string) *mapper { return e.partMapper(text, false) }

// partMapper is like mapper, for a text that may be a part of one with other line feeds.
func (e encoding) partMapper(text string, isPart bool) *mapper {
	return &mapper{text: text, units: e.units, loneCR: !e.plainCR || !isPart && !strings.Contains(text, "\n")}
}

// lineEnd returns where the current line's text ends, and where the next line
// starts, which is -1 on the last line.
func (m *mapper) lineEnd() (end, next int) {
	line, _, found := strings.Cut(m.text[m.start:], "\n")
	end, next = m.start+len(line), -1
	if found {
		next = end + 1
		line = strings.TrimSuffix(line, "\r")
		end = m.start + len(line)
	}
	if m.loneCR {
		if i := strings.IndexByte(line, '\r'); i >= 0 {
			return m.start + i, m.start + i + 1
		}
	}
	return end, next
}

func (m *mapper) width(r rune, size int) uint32 {
	switch m.units {
	case protocol.PositionEncodingKindUTF8:
		return uint32(size)
	case protocol.PositionEncodingKindUTF32:
		return 1
	default:
		return uint32(utf16.RuneLen(r))
	}
}

func (m *mapper) offset(p protocol.Position) int {
	if p.Line < m.line {
		m.line, m.start = 0, 0
	}
	end, next := m.lineEnd()
	for ; m.line < p.Line; end, next = m.lineEnd() {
		if next < 0 {
			return len(m.text)
		}
		m.line, m.start = m.line+1, next
	}
	at := m.start
	for units := uint32(0); at < end; {
		r, size := utf8.DecodeRuneInString(m.text[at:])
		if units += m.width(r, size); units > p.Character {
			break
		}
		at += size
	}
	return at
}

func (m *mapper) position(offset int) protocol.Position {
	if offset < m.start {
		m.line, m.start = 0, 0
	}
	end, next := m.lineEnd()
	for ; 0 <= next && next <= offset; end, next = m.lineEnd() {
		m.line, m.start = m.line+1, next
	}
	p := protocol.Position{Line: m.line}
	for at := m.start; at < end; {
		r, size := utf8.DecodeRuneInString(m.text[at:])
		if at += size; at > offset {
			break
		}
		p.Character += m.width(r, size)
	}
	return p
}

// span returns the offsets of a range, the lower first.
func (m *mapper) span(r protocol.Range) (start, end int) {
	start, end = m.offset(r.Start), m.offset(r.End)
	return min(start, end), max(start, end)
}

// lineSpan returns the offsets of a line without its ending. A line past the last
// is an empty one at the end of the text.
func (m *mapper) lineSpan(line uint32) (start, end int) {
	return m.span(protocol.Range{Start: protocol.Position{Line: line}, End: protocol.Position{Line: line, Character: 1 << 31}})
}

func (m *mapper) rangeOf(start, end int) protocol.Range {
	return protocol.Range{Start: m.position(start), End: m.position(end)}
}
