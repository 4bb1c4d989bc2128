package lsp

import (
	"testing"

	"go.lsp.dev/protocol"
	"pgregory.net/rapid"

	"agentd/test/rig"
)

func someEncoding(n uint8) encoding {
	return encoding{[]protocol.PositionEncodingKind{"utf-8", "utf-16", "utf-32"}[n%3], n&4 != 0}
}

// Any position has an offset in the text, which has a position that leads back to it.
func FuzzMapper(f *testing.F) {
	f.Add("a🚀b\r\nc\rd\xff", uint8(1), uint32(1), uint32(2))
	f.Add("/*\n agent: do\n it */", uint8(4), uint32(1), uint32(1<<31))
	f.Fuzz(func(t *testing.T, content string, kind uint8, line, character uint32) {
		m, p := someEncoding(kind).mapper(content), protocol.Position{Line: line, Character: character}
		if at := m.offset(p); at < 0 || at > len(content) || m.offset(m.position(at)) != at {
			t.Fatalf("its offset is %d, which is at %v", at, m.position(at))
		}
		commentPrompt(m, protocol.Range{Start: p, End: p})
	})
}

func TestARopeChangesAsAPlainTextDoes(t *testing.T) {
	defer func(size int) { pieceSize = size }(pieceSize)
	pieceSize = 4
	texts := rapid.OneOf(rig.Text(), rapid.SampledFrom([]string{"", "\r", "a\rb", "\n"}))
	positions := rapid.Custom(func(t *rapid.T) protocol.Position {
		return protocol.Position{Line: rapid.Uint32Range(0, 15).Draw(t, "line"), Character: rapid.Uint32Range(0, 6).Draw(t, "character")}
	})
	rig.Check(t, func(t *rapid.T) {
		e, plain := someEncoding(rapid.Uint8().Draw(t, "encoding")), texts.Draw(t, "text")
		r := e.rope(plain)
		for range 30 {
			at, with := protocol.Range{Start: positions.Draw(t, "start"), End: positions.Draw(t, "end")}, texts.Draw(t, "with")
			start, end := e.mapper(plain).span(at)
			if plain, r = plain[:start]+with+plain[end:], e.edit(r, at, with); r.String() != plain || r.size != len(plain) {
				t.Fatalf("got %q, want %q", r.String(), plain)
			}
			if m := e.mapper(plain); e.lineRange(r, at.Start.Line) != m.rangeOf(m.lineSpan(at.Start.Line)) {
				t.Fatalf("line %d of %q is not at %v", at.Start.Line, plain, e.lineRange(r, at.Start.Line))
			}
		}
	})
}
