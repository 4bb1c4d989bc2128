package lsp

import (
	"strings"

	"go.lsp.dev/protocol"

	"agentd/internal/text"
)

// show tells the user something.
func (s *server) show(level protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: level, Message: "agentd: " + inert(message)})
}

// showError tells the user of a failure behind a command, if there was one.
func (s *server) showError(err error) {
	if err != nil {
		s.show(protocol.MessageTypeError, err.Error())
	}
}

// inert makes text from a model or a file safe for an editor's notifications.
// VS Code makes [this](command:…) a link that runs a command.
func inert(message string) string {
	return strings.ReplaceAll(text.Visible(message), "](", "]\u200a(")
}
