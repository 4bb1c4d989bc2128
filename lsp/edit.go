package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/internal/text"
	"agentd/workspace/buffers"
)

// editor changes buffers for the workspace, through workspace/applyEdit.
type editor struct{ *server }

// Edit sends one file at a time, since Neovim checks the version of the first alone.
func (e editor) Edit(ctx context.Context, path string, version int32, before, after string) error {
	u, current := e.documentAt(path)
	if current != version {
		return errors.New("the document has changed")
	}
	m := e.encoding.mapper(before)
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = u, &version
	for _, edit := range text.Edits(before, after) {
		change.Edits = append(change.Edits, &protocol.TextEdit{Range: m.rangeOf(edit.Start, edit.End), NewText: edit.New})
	}
	e.expectEdit(u, after)
	return e.apply(ctx, change)
}

func (e editor) Delete(ctx context.Context, path string) error {
	if !e.can.deleteFiles {
		return errors.ErrUnsupported
	}
	u, _ := e.documentAt(path)
	return e.apply(ctx, &protocol.DeleteFile{Kind: "delete", URI: u})
}

// documentAt returns the URI and the version of a file, which is -1 if it is not open.
func (e editor) documentAt(path string) (uri.URI, int32) {
	e.stateMu.Lock()
	defer e.stateMu.Unlock()
	u, version := uri.File(path), int32(-1)
	for _, d := range e.documents {
		if d.path == path {
			return d.uri, d.version
		} else if d.real == path {
			u, version = d.uri, d.version
		}
	}
	return u, version
}

func (e editor) apply(ctx context.Context, change protocol.DocumentChange) error {
	if e.present.Err() != nil {
		return buffers.ErrEditorGone
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.present, cancel)()
	result, err := e.client.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{
		Label: new("agentd"),
		Edit:  protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{change}},
	})
	switch {
	case e.present.Err() != nil:
		return buffers.ErrEditorGone
	case err != nil || result != nil && result.Applied:
		return err
	case result != nil && result.FailureReason != nil:
		return errors.New(*result.FailureReason)
	}
	return errors.New("it gave no reason")
}
