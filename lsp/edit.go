package lsp

import (
	"cmp"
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
func (e editor) Edit(ctx context.Context, edit buffers.Edit) (buffers.Receipt, error) {
	u, current := e.documentAt(edit.Path)
	if current != edit.Version {
		return buffers.Receipt{}, errors.New("the document has changed")
	}
	m := e.encoding.mapper(edit.Before)
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI = u
	change.TextDocument.Version = &edit.Version
	for _, piece := range text.Edits(edit.Before, edit.After) {
		change.Edits = append(change.Edits, &protocol.TextEdit{Range: m.rangeOf(piece.Start, piece.End), NewText: piece.New})
	}
	e.expectEdit(u, edit.After)
	return e.apply(ctx, change, edit.Exact)
}

func (e editor) Delete(ctx context.Context, path string) error {
	if !e.can.deleteFiles {
		return errors.ErrUnsupported
	}
	u, _ := e.documentAt(path)
	_, err := e.apply(ctx, &protocol.DeleteFile{Kind: "delete", URI: u}, false)
	return err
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

// editParams and editResult are those of workspace/applyEdit, with the fields that a plugin may use.
type (
	editParams struct {
		Label string                 `json:"label"`
		Edit  protocol.WorkspaceEdit `json:"edit"`
		Exact bool                   `json:"exact,omitzero"`
	}
	editResult struct {
		Applied       bool   `json:"applied"`
		FailureReason string `json:"failureReason"`
		Saved         int32  `json:"saved"`
		WriteFile     bool   `json:"writeFile"`
	}
)

func (e editor) apply(ctx context.Context, change protocol.DocumentChange, exact bool) (buffers.Receipt, error) {
	if e.present.Err() != nil {
		return buffers.Receipt{}, buffers.ErrEditorGone
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.present, cancel)()
	params := editParams{Label: "agentd", Exact: exact && e.can.plugin()}
	params.Edit.DocumentChanges = []protocol.DocumentChange{change}
	var result editResult
	err := protocol.Call(ctx, e.conn, protocol.MethodWorkspaceApplyEdit, &params, &result)
	receipt := buffers.Receipt{Saved: result.Saved, WriteFile: result.WriteFile}
	switch {
	case e.present.Err() != nil:
		return buffers.Receipt{}, buffers.ErrEditorGone
	case err != nil, result.Applied:
		return receipt, err
	}
	return receipt, errors.New(cmp.Or(result.FailureReason, "it gave no reason"))
}
