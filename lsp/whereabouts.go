package lsp

import (
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/internal/text"
)

// LSP never says where the cursor is. Without a plugin, the nearest thing is the last code
// action request or change: a question goes there, and a typed command is about that code.

// whereabouts is where the user last was. It is guarded by the server's stateMu.
type whereabouts struct {
	seen        anchor    // the start of the selection, or of a document that was opened since
	answeredAt  time.Time // when a choice was last made inline
	activeAt    time.Time // when they last typed or moved
	reported    presence  // by agentd.focus
	selection   selection
	diagnostics []protocol.Diagnostic // of the selection, until its document changes
	expected    map[uri.URI]string    // what a document will hold once the agent's edit is in
}

// A selection is a range whose lines move with the text.
type selection struct {
	first, last anchor
	from, to    uint32 // the characters on those lines
}

func selectionOf(u uri.URI, at protocol.Range) selection {
	return selection{anchor{u, at.Start.Line}, anchor{u, at.End.Line}, at.Start.Character, at.End.Character}
}

func (s selection) toRange() *protocol.Range {
	return &protocol.Range{
		Start: protocol.Position{Line: s.first.line, Character: s.from},
		End:   protocol.Position{Line: s.last.line, Character: s.to},
	}
}

func (w *whereabouts) visit(u uri.URI, at protocol.Range, diagnostics []protocol.Diagnostic) {
	w.activeAt = time.Now()
	w.selection = selectionOf(u, at)
	w.seen = w.selection.first
	w.diagnostics = nil
	for _, d := range diagnostics {
		// A request's strings do not outlive it.
		w.diagnostics = append(w.diagnostics, protocol.Diagnostic{Range: d.Range, Message: protocol.String(strings.Clone(describe(d)))})
	}
}

func (w *whereabouts) move(u uri.URI, replaced protocol.Range, breaks int) {
	w.seen.move(u, replaced, breaks)
	w.selection.first.move(u, replaced, breaks)
	w.selection.last.move(u, replaced, breaks)
	if w.selection.first.uri == u {
		w.diagnostics = nil
	}
}

// expectEdit keeps the change that an edit of the agent's will bring from passing for the user's.
func (s *server) expectEdit(u uri.URI, after string) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.can.plugin() {
		return
	}
	if s.user.expected == nil {
		s.user.expected = map[uri.URI]string{}
	}
	s.user.expected[u] = after
}

// followTyping takes the user to be at the end of the last of a document's changes, unless
// they are the agent's. The caller holds the lock.
func (s *server) followTyping(d *document, changes []protocol.TextDocumentContentChangeEvent) {
	after, isExpected := s.user.expected[d.uri]
	delete(s.user.expected, d.uri) // after any other change, the edit is stale
	if isExpected && text.Same(after, d.text.String()) {
		return
	}
	for _, change := range slices.Backward(changes) {
		if typed, ok := change.(*protocol.TextDocumentContentChangePartial); ok {
			cursor := protocol.Position{Line: typed.Range.Start.Line + uint32(strings.Count(typed.Text, "\n"))}
			s.user.visit(d.uri, protocol.Range{Start: cursor, End: cursor}, nil)
			s.bringQuestions()
			return
		}
	}
}

// followOpening takes the user to be in a document that has just been opened. Those that an editor
// opens before anything has happened say nothing of which is in sight. The caller holds the lock.
func (s *server) followOpening(d *document) {
	if s.user.seen.uri != "" || len(s.runs) > 0 {
		s.user.seen = anchor{uri: d.uri}
		s.bringQuestions()
	}
}

// locate notes where a command says that the user is, and gives one that was typed by hand the
// place that it cannot name. A plugin names what it means, so its commands stay as they are.
func (s *server) locate(params *protocol.ExecuteCommandParams, arg *argument) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.can.plugin() {
		return
	}
	if d := s.documents[arg.URI]; d != nil && arg.Range != nil {
		s.user.visit(d.uri, *arg.Range, arg.Diagnostics)
		return
	}
	d := s.documents[s.user.selection.first.uri]
	if d == nil || !wantsPlace(params) || s.ws.FolderOf(d.path) == "" {
		return
	}
	arg.URI = d.uri
	arg.Range = s.user.selection.toRange()
	arg.Diagnostics = slices.Clone(s.user.diagnostics)
}

// wantsPlace reports whether a command starts a run about some code, and has at most a prompt.
func wantsPlace(params *protocol.ExecuteCommandParams) bool {
	hasArgument := len(params.Arguments) > 0
	if hasArgument && params.Arguments[0].Kind() == '{' {
		return false
	}
	switch params.Command {
	case "agentd.fix", "agentd.explain", "agentd.test":
		return true
	case "agentd.ask", "agentd.auto", "agentd.plan", "agentd.send", "agentd.resume":
		return hasArgument
	}
	return false
}
