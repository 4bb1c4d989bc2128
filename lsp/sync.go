package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// A document is one that the editor has open. It is guarded by the server's lock.
type document struct {
	uri      uri.URI
	path     string // empty if it is not a file
	real     string // the path without links
	language string
	version  int32
	text     *rope
	touched  int // when it was last opened or changed
}

// pathOf returns the path of a file's URI, or "" for any other.
func pathOf(u uri.URI) string {
	if u == "" || !u.IsFile() {
		return ""
	}
	return u.FsPath()
}

// normal returns the one spelling by which a URI is known here.
func normal(u uri.URI) uri.URI {
	if parsed, err := uri.Parse(string(u)); err == nil && u != "" {
		return parsed
	}
	return u
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	u := normal(uri.URI(strings.Clone(string(item.URI))))
	d := &document{uri: u, path: pathOf(u), language: strings.Clone(string(item.LanguageID))}
	if d.path != "" {
		d.real, _ = filepath.EvalSymlinks(d.path)
	}
	s.documents[u] = d
	s.update(d, item.Version, s.encoding.rope(strings.Clone(item.Text)))
	if d.real != "" && !s.closing {
		s.spawn(func() { s.catchUpRestored(d.real) })
	}
	s.followOpening(d)
	s.publishDiagnostics()
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	d := s.documents[normal(params.TextDocument.URI)]
	if d == nil {
		return fmt.Errorf("%s is not open", params.TextDocument.URI)
	}
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d.text = s.encoding.rope(strings.Clone(change.Text))
		case *protocol.TextDocumentContentChangePartial:
			d.text = s.encoding.edit(d.text, change.Range, strings.Clone(change.Text))
			s.moveAnchors(d.uri, change.Range, strings.Count(change.Text, "\n"))
		}
	}
	if d.text.size > maxFrame { // as for a message: to drop it would put the buffer out of step
		s.end(fmt.Errorf("%s has grown past the limit of 128 MiB", d.uri))
	}
	s.followTyping(d, params.ContentChanges)
	s.update(d, params.TextDocument.Version, d.text)
	if s.marked[d.uri] != nil || s.hasFindingIn(d) {
		s.publishDiagnostics()
	}
	return nil
}

func (s *server) update(d *document, version int32, text *rope) {
	s.touches++
	d.version, d.text, d.touched = version, text, s.touches
	if d.path != "" {
		s.ws.Buffers.Update(d.path, version, text.String)
	}
}

func (s *server) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	s.ws.Buffers.Save(pathOf(normal(params.TextDocument.URI)))
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	u := normal(params.TextDocument.URI)
	delete(s.documents, u)
	s.ws.Buffers.Close(pathOf(u))
	s.publishDiagnostics()
	return nil
}
