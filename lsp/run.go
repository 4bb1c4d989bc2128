package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/session"
)

// A run is a job as one editor is shown it.
type run struct {
	*job
	progress *progress
	begun    bool // the editor has had the run's start; guarded by the job's viewMu

	// Guarded by the server's stateMu.
	origin   anchor // where it started from, or where the user was at its last question
	about    anchor // the code that its question is about, if known
	question *present.Question
	asked    string             // the id of its last question
	withdraw context.CancelFunc // ends the wait for the question's pop-up

	questionChanged chan struct{} // closed and replaced whenever question is
}

func (r *run) ended() bool { return r.Result() != nil }

// runOf returns the run that shows a job here, which it makes if there is none.
func (s *server) runOf(j *job) *run {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if i := slices.IndexFunc(s.runs, func(r *run) bool { return r.job == j }); i >= 0 {
		return s.runs[i]
	}
	// The store answers for a run that has ended.
	s.runs = slices.DeleteFunc(s.runs, func(old *run) bool { return old.told.Load() })
	r := &run{job: j, origin: j.from, progress: newProgress(s), questionChanged: make(chan struct{})}
	s.runs = append(s.runs, r)
	return r
}

// forgetEndedRuns leaves it to the store to say which session is the newest.
func (s *server) forgetEndedRuns() {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.runs = slices.DeleteFunc(s.runs, func(old *run) bool { return old.told.Load() })
}

// find returns the newest run that satisfies ok, or nil.
func (s *server) find(ok func(*run) bool) *run {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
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
	return cmp.Or(arg.Session, agent.Last)
}

// live returns the newest run here that is going, or that of one session, or nil.
func (s *server) live(id string) *run {
	return s.find(func(r *run) bool { return !r.ended() && strings.HasPrefix(r.Session(), id) })
}

// stop stops the newest run that is going, or that of one session, in any process.
// If there is none, the user has what they wanted.
func (s *server) stop(ctx context.Context, arg argument) (any, error) {
	if arg.Session == agent.Last {
		arg.Session = ""
	}
	if r := s.live(arg.Session); r != nil {
		r.Stop()
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	if _, err := s.agent.Stop(arg.Session); !errors.Is(err, session.ErrNotRunning) && !errors.Is(err, agent.ErrNoSessions) {
		return nil, err
	}
	return nil, nil
}
