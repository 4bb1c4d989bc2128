package lsp

import (
	"context"
	"encoding/json"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
)

func (s *server) sessions(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	return s.agent.Sessions(false)
}

// stored returns the session that a command means, and its events.
func (s *server) stored(ctx context.Context, arg argument) (agent.Session, []agent.Event, error) {
	id := s.sessionOf(arg)
	jsonrpc2.Async(ctx)
	session, err := s.agent.Session(id)
	if err != nil {
		return session, nil, err
	}
	events, err := s.agent.Replay(session)
	return session, events, err
}

func (s *server) replay(ctx context.Context, arg argument) (any, error) {
	session, events, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	encoded := make([]json.RawMessage, len(events))
	for i, event := range events {
		if encoded[i], err = agent.MarshalEvent(event); err != nil {
			return nil, err
		}
	}
	return map[string]any{"session": session.ID, "state": session.State, "events": encoded}, nil
}

func (s *server) resume(ctx context.Context, arg argument) (any, error) {
	arg.Session = s.sessionOf(arg)
	return s.start(ctx, arg, agent.Request{Prompt: arg.Prompt})
}

// offerToResume asks about a run that a crash or a closed editor cut short.
func (s *server) offerToResume() {
	const resume = "Resume"
	session, ok := s.agent.Unfinished()
	if !ok {
		return
	}
	offer := fmt.Sprintf("The run %q was cut short.", session.Title)
	picked, err := s.client.ShowMessageRequest(s.present, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: "agentd: " + inert(offer) + " Resume it?",
		Actions: []protocol.MessageActionItem{{Title: resume}, {Title: "Not Now"}},
	})
	switch {
	case s.present.Err() != nil:
	case err != nil:
		s.show(protocol.MessageTypeInfo, offer+" The command agentd.resume goes on with it.")
	case picked != nil && picked.Title == resume:
		if _, err := s.launch(argument{Session: session.ID}, agent.Request{Extras: &agent.Extras{}}); err != nil {
			s.show(protocol.MessageTypeError, err.Error())
		}
	}
}
