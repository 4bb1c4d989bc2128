package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/present"
)

// undo goes on behind the command, since it may have to edit buffers, and an editor
// that waits for the command would not apply them.
func (s *server) undo(_ context.Context, arg argument) (any, error) {
	s.spawn(func() {
		s.undoMu.Lock() // two in quick succession take back two turns
		defer s.undoMu.Unlock()
		switch undone, err := s.agent.Undo(s.ctx, arg.Session); {
		case errors.Is(err, agent.ErrNothingToUndo):
			s.show(protocol.MessageTypeInfo, "There is nothing to undo.")
		case err != nil:
			s.show(protocol.MessageTypeError, err.Error())
		default:
			s.showRow(present.RowOfUndo(undone))
			s.refreshView(undone.Session)
		}
	})
	return nil, nil
}
