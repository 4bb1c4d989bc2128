package lsp

import (
	"reflect"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// publishDiagnostics brings the editor's questions, findings and lenses up to date. The
// caller holds the lock, which keeps the notifications in order.
func (s *server) publishDiagnostics() {
	placed := s.findingDiagnostics()
	for u, questions := range s.inlineQuestions() {
		for _, q := range questions {
			placed[u] = append(placed[u], q.diagnostic)
		}
	}
	if len(placed)+len(s.marked) == 0 {
		return
	}
	for u := range s.marked {
		placed[u] = append([]protocol.Diagnostic{}, placed[u]...)
	}
	shown := s.marked
	s.marked = map[uri.URI][]protocol.Diagnostic{}
	for u, diagnostics := range placed {
		if len(diagnostics) > 0 {
			s.marked[u] = diagnostics
		}
		// VS Code voids an open menu of fixes at each publication. Eglot needs one after it has opened a file.
		if s.can.plugin() && slices.ContainsFunc(diagnostics, isFinding) && reflect.DeepEqual(diagnostics, shown[u]) {
			continue
		}
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: diagnostics})
	}
	if !s.closing {
		s.refreshLenses()
	}
}
