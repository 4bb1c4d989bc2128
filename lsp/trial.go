package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
)

// tryModel makes one small call, so that a plugin can tell whether a key and a model work.
func (s *server) tryModel(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	return nil, s.agent.TryModel(s.present)
}
