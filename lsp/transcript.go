package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"agentd/agent/present/transcript"
)

func (s *server) transcript(ctx context.Context, arg argument) (any, error) {
	info, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	view, err := s.agent.View(info)
	if err != nil {
		return nil, err
	}
	page := transcript.Markdown(info.ID, view)
	u, err := s.writePage(info.ID+".md", page)
	if err != nil {
		return nil, fmt.Errorf("cannot write the transcript: %w", err)
	}
	if s.can.view {
		return map[string]any{"session": info.ID, "uri": u, "text": page}, nil
	}
	s.spawn(func() {
		if !s.showPage(u, true) {
			s.show(protocol.MessageTypeInfo, "The transcript is in "+u.FsPath())
		}
	})
	return map[string]any{"session": info.ID, "uri": u}, nil
}
