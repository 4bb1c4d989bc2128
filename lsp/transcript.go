package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"agentd/agent/present/transcript"
)

func (s *server) transcript(ctx context.Context, arg argument) (any, error) {
	session, events, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	u, err := s.writePage(session.ID+".md", transcript.Markdown(session, events))
	if err != nil {
		return nil, fmt.Errorf("cannot write the transcript: %w", err)
	}
	s.spawn(func() {
		if !s.showPage(u, true) {
			s.show(protocol.MessageTypeInfo, "The transcript is in "+u.FsPath())
		}
	})
	return map[string]any{"session": session.ID, "uri": u}, nil
}
