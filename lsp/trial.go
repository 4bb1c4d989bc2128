package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"

	modelserver "agentd/agent/provider"
)

// tryModel makes one small call, so that a plugin can tell whether a key and a model work.
func (s *server) tryModel(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	return nil, s.agent.TryModel(s.present)
}

// keyRefused reports whether the model's server has turned down the key, or the lack of one.
func keyRefused(err error) bool {
	failed, ok := errors.AsType[*modelserver.Error](err)
	return ok && failed.Kind == modelserver.Auth
}
