package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// An anchor is a line of a document, which moves with the text.
type anchor struct {
	uri  uri.URI
	line uint32
}

// move keeps the anchor on its line when text above it is replaced by text with so
// many line breaks.
func (a *anchor) move(u uri.URI, replaced protocol.Range, breaks int) {
	switch {
	case a.uri != u:
	case replaced.End.Line < a.line || replaced.End == protocol.Position{Line: a.line}:
		a.line = a.line + uint32(breaks) + replaced.Start.Line - replaced.End.Line
	case replaced.Start.Line < a.line:
		a.line = min(a.line, replaced.Start.Line+uint32(breaks))
	}
}

func (s *server) moveAnchors(u uri.URI, replaced protocol.Range, breaks int) {
	s.user.move(u, replaced, breaks)
	for _, r := range s.runs {
		r.origin.move(u, replaced, breaks)
		r.about.move(u, replaced, breaks)
	}
}
