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
	wanted   bool // a plugin is to be turned to it; likewise

	// Guarded by the server's stateMu.
	name     string // tells it from other runs, once it has begun
	origin   anchor // where it started from, or where the user was at its last question
	about    anchor // the code that its question is about, if known
	question *present.Question
	asked    string             // the id of its last question
	withdraw context.CancelFunc // ends the wait for the question's pop-up

	questionChanged chan struct{} // closed and replaced whenever question is
}

func (r *run) ended() bool { return r.Result() != nil }

// worksInFiles reports whether the run is going, and in the user's own files.
func (r *run) worksInFiles() bool { return !r.ended() && !r.isolated.Load() }

// runOf returns the run that shows a job here, which it makes if there is none.
func (s *server) runOf(j *job) *run {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if i := slices.IndexFunc(s.runs, func(r *run) bool { return r.job == j }); i >= 0 {
		return s.runs[i]
	}
	// The store answers for a run that has ended.
	s.runs = slices.DeleteFunc(s.runs, func(old *run) bool { return old.told.Load() })
	r := &run{job: j, origin: j.from, questionChanged: make(chan struct{})}
	r.progress = newProgress(s, r)
	r.wanted = !j.attempt.isLater
	s.runs = append(s.runs, r)
	if !j.attempt.isLater {
		s.meantNext = j.Session()
	}
	return r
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

// findAll is like find, and returns all, the oldest first.
func (s *server) findAll(ok func(*run) bool) []*run {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.runs), func(r *run) bool { return !ok(r) })
}

// nameAmongOthers returns a run's name if another is going beside it, and else "". The caller holds the lock.
func (s *server) nameAmongOthers(r *run) string {
	if r.attempt.contest != nil || slices.ContainsFunc(s.runs, func(other *run) bool { return other.Session() != r.Session() && !other.ended() }) {
		return r.name
	}
	return ""
}

// nameOfRun is nameAmongOthers for a caller that does not hold the lock.
func (s *server) nameOfRun(r *run) string {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return s.nameAmongOthers(r)
}

// meanNext makes a session the one that a command without one means, until another run starts.
func (s *server) meanNext(id string) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.meantNext = id
}

// sessionOf returns the session that a command means: its own, the one that a plugin shows,
// the one that the user last dealt with here, or else the newest.
func (s *server) sessionOf(arg argument) string {
	shown := s.shownSession()
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return cmp.Or(arg.Session, shown, s.meantNext, agent.Last)
}

// live returns the run here that is going in a session, or nil. For "" that is the one that a plugin shows, or else the newest.
func (s *server) live(id string) *run {
	if shown := s.shownSession(); id == "" && shown != "" {
		if r := s.live(shown); r != nil {
			return r
		}
	}
	return s.find(func(r *run) bool { return !r.ended() && strings.HasPrefix(r.Session(), id) })
}

// stop stops the run of one session, in any process. Without one it stops the [server.live] run, and all attempts at its task.
// If there is none, the user has what they wanted.
func (s *server) stop(ctx context.Context, arg argument) (any, error) {
	if arg.Session == agent.Last {
		arg.Session = ""
	}
	if r := s.live(arg.Session); r != nil {
		if arg.Session == "" && r.attempt.contest != nil {
			r.attempt.contest.Stop()
		} else {
			r.Stop()
		}
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	if _, err := s.agent.Stop(arg.Session); !errors.Is(err, session.ErrNotRunning) && !errors.Is(err, agent.ErrNoSessions) {
		return nil, err
	}
	return nil, nil
}
