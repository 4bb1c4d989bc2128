package acp

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"agentd/workspace/buffers"

	sdk "github.com/coder/acp-go-sdk"
)

// files are the client's buffers, as a session's workspace uses them.
type files struct {
	conn    *sdk.AgentSideConnection
	session sdk.SessionId
	can     sdk.FileSystemCapabilities
	folders []alias

	turn atomic.Pointer[context.Context] // of the prompt that is going, if one is
}

var _ buffers.PolledEditor = (*files)(nil)

// An alias is a folder under its real path and under the client's, which may lead through a link.
type alias struct{ real, given string }

// path returns a real path as the client knows it.
func (f *files) path(resolved string) string {
	for _, folder := range f.folders {
		if below, err := filepath.Rel(folder.real, resolved); err == nil && filepath.IsLocal(below) {
			return filepath.Join(folder.given, below)
		}
	}
	return resolved
}

// Text takes any error that the client answers with for "no such buffer": clients
// differ in how they say that of a file that is missing or outside their project.
// Between prompts the client is not asked.
func (f *files) Text(ctx context.Context, path string) (string, error) {
	turn := f.turn.Load()
	if !f.can.ReadTextFile || turn == nil {
		return "", fs.ErrNotExist
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(*turn, cancel)()
	read, err := f.conn.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: f.session, Path: f.path(path)})
	switch {
	case err == nil:
		return read.Content, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case gone(f.conn):
		return "", buffers.ErrEditorGone
	}
	return "", fs.ErrNotExist
}

func (f *files) Edit(ctx context.Context, edit buffers.Edit) (buffers.Receipt, error) {
	if !f.can.WriteTextFile {
		return buffers.Receipt{}, errors.ErrUnsupported
	}
	_, err := f.conn.WriteTextFile(ctx, sdk.WriteTextFileRequest{SessionId: f.session, Path: f.path(edit.Path), Content: edit.After})
	return buffers.Receipt{}, err
}

// Delete is not in the protocol.
func (*files) Delete(context.Context, string) error { return errors.ErrUnsupported }

func gone(conn *sdk.AgentSideConnection) bool {
	select {
	case <-conn.Done():
		return true
	default:
		return false
	}
}
