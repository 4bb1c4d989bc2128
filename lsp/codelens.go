package lsp

import (
	"context"
	"time"

	"go.lsp.dev/protocol"
)

func (s *server) CodeLens(_ context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	u, lenses := normal(params.TextDocument.URI), []protocol.CodeLens{}
	for _, q := range s.inlineQuestions()[u] {
		for _, command := range q.commands() {
			lenses = append(lenses, protocol.CodeLens{Range: q.diagnostic.Range, Command: command})
		}
	}
	return append(lenses, s.reviewLenses(u)...), nil
}

func (s *server) refreshLenses() {
	if s.can.lensRefresh && s.present.Err() == nil {
		s.spawn(func() {
			ctx, cancel := context.WithTimeout(s.ctx, 5*time.Second)
			defer cancel()
			_ = s.client.CodeLensRefresh(ctx)
		})
	}
}
