package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/session"
)

func (s *server) sessions(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	return s.agent.Sessions(false)
}

// stored returns the session that a command means.
func (s *server) stored(ctx context.Context, arg argument) (session.Info, error) {
	id := s.sessionOf(arg)
	jsonrpc2.Async(ctx)
	return s.agent.Session(id)
}

func (s *server) replay(ctx context.Context, arg argument) (any, error) {
	info, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	events, err := s.agent.Events(info)
	if err != nil {
		return nil, err
	}
	encoded := make([]json.RawMessage, len(events))
	for i, e := range events {
		if encoded[i], err = event.Marshal(e); err != nil {
			return nil, err
		}
	}
	return map[string]any{"session": info.ID, "state": info.State, "events": encoded}, nil
}

// resume is like send, but needs no words. If the session is running already, the user has what they wanted.
func (s *server) resume(ctx context.Context, arg argument) (any, error) {
	arg.Session = s.sessionOf(arg)
	arg.takeIsolated()
	req, err := s.request(arg)
	if err != nil {
		return nil, err
	}
	req.CheckMayChange = arg.CheckMayChange
	req.Plan = req.Prompt != "" && s.hasProposal(arg.Session)
	return s.deliver(ctx, arg, req)
}

// offerToResume asks about a run that a crash or a closed editor cut short.
func (s *server) offerToResume() {
	const resume = "Resume"
	info, ok := s.agent.Unfinished()
	if !ok {
		return
	}
	offer := fmt.Sprintf("The run %q was cut short.", info.Title)
	if s.offer(protocol.MessageTypeInfo, offer+" Resume it?", offer+" The command agentd.resume goes on with it.", resume, "Not Now") == resume {
		s.acceptOffer(info, false)
	}
}

// acceptOffer resumes a session only if it is still as it was offered. No editor closes a
// pop-up on request, so this one may have outlived a resume from anywhere.
func (s *server) acceptOffer(offered session.Info, alone bool) {
	_, err := s.launch(argument{Session: offered.ID}, agent.Request{AsOf: offered.Updated, Auto: alone})
	switch {
	case errors.Is(err, agent.ErrMovedOn) || errors.Is(err, session.ErrClaimed):
		s.show(protocol.MessageTypeInfo, fmt.Sprintf("The session %q has been continued since, so nothing was started.", offered.Title))
	case err != nil:
		s.show(protocol.MessageTypeError, err.Error())
	}
}
