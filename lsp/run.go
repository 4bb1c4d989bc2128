package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
)

// A run is a job as one editor is shown it.
type run struct {
	*job
	progress *progress
	caughtUp bool // the editor knows how the job stands; guarded by the job's lock

	// Guarded by the server's lock.
	origin   anchor // where it started from, if in a document
	about    anchor // the code that its question is about, if known
	question *agent.Question
	asked    string             // the id of its last question
	withdraw context.CancelFunc // ends the wait for the question's pop-up
}

func (r *run) ended() bool {
	_, result := r.Status()
	return result != nil
}

// runOf returns the run that shows a job here, which it makes if there is none.
func (s *server) runOf(j *job) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.runs, func(r *run) bool { return r.job == j }); i >= 0 {
		return s.runs[i]
	}
	// The store answers for a run that has ended.
	s.runs = slices.DeleteFunc(s.runs, func(old *run) bool { return old.told.Load() })
	r := &run{job: j, origin: j.from, progress: newProgress(s)}
	s.runs = append(s.runs, r)
	return r
}

// relay passes an event on to the editor. attached marks the start of a run that was under way already.
func (s *server) relay(r *run, event agent.Event, attached bool) {
	if s.can.events {
		if data, err := agent.MarshalEvent(event); err == nil {
			s.notify("agentd/event", struct {
				Session  string          `json:"session"`
				Event    protocol.LSPAny `json:"event"`
				Attached bool            `json:"attached,omitzero"`
			}{r.Session(), data, attached})
		}
	}
	r.progress.relay(event)
	switch event := event.(type) {
	case agent.Start:
		if event.Auto != nil && !attached && !s.can.events {
			s.show(protocol.MessageTypeInfo, event.Auto.String())
		}
	case agent.Warning:
		s.show(protocol.MessageTypeWarning, event.Text)
	case agent.Undo:
		s.showUndo(event)
	case agent.Question:
		s.openQuestion(r, event)
	case agent.Answer:
		s.closeQuestion(r)
	case agent.Result:
		s.closeQuestion(r)
		if !s.can.events {
			s.showResult(event, r.recap.report)
		}
	}
}

// find returns the newest run that satisfies ok, or nil.
func (s *server) find(ok func(*run) bool) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range slices.Backward(s.runs) {
		if ok(r) {
			return r
		}
	}
	return nil
}

// sessionOf returns the session that a command means: its own, or else the newest.
func (s *server) sessionOf(arg argument) string {
	if newest := s.find(func(*run) bool { return true }); arg.Session == "" && newest != nil {
		return newest.Session()
	}
	return cmp.Or(arg.Session, "last")
}

// live returns the newest run here that is going, or that of one session, or nil.
func (s *server) live(session string) *run {
	return s.find(func(r *run) bool { return !r.ended() && strings.HasPrefix(r.Session(), session) })
}

// stop stops the newest run that is going, or that of one session, in any process.
// If there is none, the user has what they wanted.
func (s *server) stop(ctx context.Context, arg argument) (any, error) {
	if arg.Session == "last" {
		arg.Session = ""
	}
	if r := s.live(arg.Session); r != nil {
		r.Stop()
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	if _, err := s.agent.Stop(arg.Session); !errors.Is(err, agent.ErrNotRunning) && !errors.Is(err, agent.ErrNoSessions) {
		return nil, err
	}
	return nil, nil
}

func (s *server) status(ctx context.Context, arg argument) (any, error) {
	type status struct {
		Session string `json:"session"`
		State   string `json:"state"`
		*agent.Result
	}
	id := s.sessionOf(arg)
	if r := s.find(func(r *run) bool { return r.Session() == id }); r != nil {
		state, result := r.Status()
		return status{id, state, result}, nil
	}
	jsonrpc2.Async(ctx)
	switch stored, err := s.agent.Session(id); {
	case errors.Is(err, agent.ErrNoSessions):
		return status{State: "idle"}, nil
	case err != nil:
		return nil, err
	case stored.Result != nil:
		return status{stored.ID, "ended", stored.Result}, nil
	case stored.State == "running":
		return status{stored.ID, "running", nil}, nil
	default:
		return status{stored.ID, "idle", nil}, nil
	}
}
