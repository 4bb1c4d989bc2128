package lsp

import (
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
)

// A rope is one version of a document's text, in pieces of whole lines. A change makes a
// new one that shares all but a piece or two, so a keystroke costs the same in any size of
// file. The pieces are joined only when someone wants the text.
type rope struct {
	pieces []piece // at least one; all but the last end in a line feed
	size   int
	String func() string
}

type piece struct {
	text   string
	breaks uint32
}

// pieceSize is a variable for the tests' sake.
var pieceSize = 32 << 10

func (e encoding) rope(text string) *rope {
	return &rope{e.split(text, false), len(text), func() string { return text }}
}

// split cuts a text into pieces. The text may be a part of one that has other line feeds.
func (e encoding) split(text string, isPart bool) (pieces []piece) {
	for isPart = isPart || strings.Contains(text, "\n"); text != "" || pieces == nil; {
		end := len(text)
		if end > 2*pieceSize {
			if i := strings.IndexByte(text[pieceSize:], '\n'); i >= 0 {
				end = pieceSize + i + 1
			}
		}
		pieces = append(pieces, piece{text[:end], e.partMapper(text[:end], isPart).position(end).Line})
		text = text[end:]
	}
	return pieces
}

// edit returns the rope with a range replaced.
func (e encoding) edit(r *rope, at protocol.Range, with string) *rope {
	first, last, line := 0, 0, uint32(0) // line is that at which the first starts
	for next := uint32(0); last < len(r.pieces)-1; last++ {
		if next += r.pieces[last].breaks; next > max(at.Start.Line, at.End.Line) {
			break
		} else if next <= min(at.Start.Line, at.End.Line) {
			first, line = last+1, next
		}
	}
	isPart, old := len(r.pieces) > 1, join(r.pieces[first:last+1])
	at.Start.Line, at.End.Line = at.Start.Line-line, at.End.Line-line
	start, end := e.partMapper(old, isPart).span(at)
	pieces := slices.Concat(r.pieces[:first], e.split(old[:start]+with+old[end:], last-first+1 < len(r.pieces)), r.pieces[last+1:])
	return &rope{pieces, r.size + len(with) - (end - start), sync.OnceValue(func() string { return join(pieces) })}
}

// lineRange returns the range of a line's text, or the end of the document if it has no such line.
func (e encoding) lineRange(r *rope, line uint32) protocol.Range {
	at, first := 0, uint32(0)
	for ; at < len(r.pieces)-1 && first+r.pieces[at].breaks <= line; at++ {
		first += r.pieces[at].breaks
	}
	m := e.partMapper(r.pieces[at].text, len(r.pieces) > 1)
	found := m.rangeOf(m.lineSpan(line - first))
	found.Start.Line, found.End.Line = found.Start.Line+first, found.End.Line+first
	return found
}

func join(pieces []piece) string {
	texts := make([]string, len(pieces))
	for i, p := range pieces {
		texts[i] = p.text
	}
	return strings.Join(texts, "")
}
