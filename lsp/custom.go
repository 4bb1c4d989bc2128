package lsp

import (
	"context"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/slash"
)

// customCommands reads the user's commands anew, and tells of each broken file once. The
// caller holds the lock.
func (s *server) customCommands() []agent.Command {
	commands, problems := s.agent.Commands()
	for _, problem := range problems {
		if !slices.Contains(s.broken, problem) {
			s.show(protocol.MessageTypeWarning, problem)
		}
	}
	s.broken = problems
	return commands
}

func (s *server) listCommands(_ context.Context, arg argument) (any, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	commands := s.customCommands()
	if arg.BuiltIns {
		commands, _ = slash.Commands(s.agent, slash.State{})
	}
	return commands, nil
}

func (s *server) custom(ctx context.Context, arg argument) (any, error) {
	if arg.Name == "" {
		return nil, errors.New("agentd.custom needs the name of a command")
	}
	return s.start(ctx, arg, agent.Request{Command: arg.Name, Prompt: arg.Prompt})
}
