package lsp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

type sessionStatus struct {
	Session string `json:"session"`
	State   string `json:"state"`
	Outcome string `json:"outcome,omitempty"` // the result in words
	*event.Result
}

// status also tells the user, if it was typed by hand: no editor shows a command's result.
func (s *server) status(ctx context.Context, arg argument) (any, error) {
	id := s.sessionOf(arg)
	if r := s.live(""); r != nil && arg.Session == "" { // the one that agentd.stop would stop
		id = r.Session()
	}
	status, err := s.statusOf(ctx, id)
	if err != nil {
		return nil, err
	}
	switch {
	case s.can.plugin():
	case arg.Session == "":
		s.show(protocol.MessageTypeInfo, cmp.Or(s.openHeadline(arg.Question), text.Join(" ", status.inWords(), s.othersInWords(status.Session))))
	case arg.Prompt != "":
		s.show(protocol.MessageTypeInfo, status.inWords())
	}
	return status, nil
}

func (s *server) statusOf(ctx context.Context, id string) (sessionStatus, error) {
	ended := func(session string, result *event.Result) sessionStatus {
		return sessionStatus{Session: session, State: "ended", Outcome: present.OutcomeOf(*result), Result: result}
	}
	r := s.find(func(r *run) bool { return r.Session() == id })
	jsonrpc2.Async(ctx)
	if r != nil {
		if result := r.Result(); result != nil {
			return ended(id, result), nil
		}
		if s.awaitsChoice(ctx, r) {
			return sessionStatus{Session: id, State: present.Waiting}, nil
		}
		return sessionStatus{Session: id, State: present.Running}, nil
	}
	switch stored, err := s.agent.Session(id); {
	case errors.Is(err, agent.ErrNoSessions):
		return sessionStatus{State: present.Idle}, nil
	case err != nil:
		return sessionStatus{}, err
	case stored.Result != nil:
		return ended(stored.ID, stored.Result), nil
	case stored.IsRunning():
		return sessionStatus{Session: stored.ID, State: present.Running}, nil
	default:
		return sessionStatus{Session: stored.ID, State: present.Idle}, nil
	}
}

// awaitsChoice reports whether a run waits on a question that agentd.choose would now answer. A
// question's event gets here a moment after it has opened, or after this editor has joined the run.
// A choice sent in between would go nowhere, so that moment is waited out.
func (s *server) awaitsChoice(ctx context.Context, r *run) bool {
	for r.OpenQuestion() != "" {
		s.stateMu.Lock()
		shown := r.question
		changed := r.questionChanged
		s.stateMu.Unlock()
		if shown != nil && shown.ID == r.OpenQuestion() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		case <-time.After(time.Second): // another editor shows the run
			return r.OpenQuestion() != ""
		}
	}
	return false
}

func (status sessionStatus) inWords() string {
	switch {
	case status.Session == "":
		return "There is no session yet."
	case status.Result != nil:
		return text.Capitalize(status.Outcome) + " (session " + status.Session + ")"
	}
	return "Session " + status.Session + " is " + status.State + "."
}

// othersInWords says how many runs are going here beside that of a session, or is "".
func (s *server) othersInWords(id string) string {
	others := s.findAll(func(r *run) bool { return !r.ended() && r.Session() != id })
	if len(others) == 0 {
		return ""
	}
	return "agentd.runs lists it with " + text.Count(len(others), "other run") + "."
}

// openHeadline returns the open question with an id, or for "" the newest. It is "" if there is none.
func (s *server) openHeadline(id string) string {
	var asked *present.Question
	var name string
	if s.find(func(r *run) bool {
		asked = r.question
		name = s.nameAmongOthers(r)
		return asked != nil && (id == "" || asked.ID == id)
	}) == nil {
		return ""
	}
	return headlineFrom(name, asked) + " Answer with a code action."
}
