package lsp

import (
	"errors"
	"iter"
	"slices"

	"agentd/agent"
)

// An attempt is a job's place among those that have the same task.
type attempt struct {
	contest *agent.Contest // nil if the job is none of them
	isLater bool           // than the first, so the user has not started it just now
}

// launchAttempts returns the session of the first. approval is the switch with which they start.
func (s *server) launchAttempts(arg argument, req agent.Request, approval string) (*runResult, error) {
	contest, err := s.agent.StartAttempts(s.lasting, req)
	if err != nil {
		return nil, err
	}
	var jobs []*job
	follow := func(started *agent.Run) {
		j := s.newJob(started, arg)
		j.attempt = attempt{contest, len(jobs) > 0}
		jobs = append(jobs, j)
		s.follow(j)
		s.showError(s.tightenIfSwitched(started, approval))
	}
	next, release := iter.Pull(contest.Runs())
	first, ok := next()
	if !ok {
		release()
		return nil, errors.New("no attempt has started")
	}
	follow(first)
	s.running.Go(func() {
		defer release()
		for started, ok := next(); ok; started, ok = next() {
			follow(started)
		}
		survive(func() { concludeAttempts(jobs, contest.Winner()) })
	})
	return inSession(first.Session()), nil
}

// concludeAttempts tells of the winner's ending, which stands for them all. A plugin that
// shows one of them is turned to it.
func concludeAttempts(jobs []*job, winner *agent.Run) {
	var sessions []string
	for _, j := range jobs {
		<-j.passed
		sessions = append(sessions, j.Session())
	}
	i := slices.IndexFunc(jobs, func(j *job) bool { return j.Run == winner })
	if i < 0 {
		return
	}
	won := jobs[i]
	s := won.home.host.Load()
	done, ok := s.enter()
	if !ok {
		won.noteEnding()
		return
	}
	defer done()
	s.meanNext(won.Session())
	if slices.Contains(sessions, s.shownSession()) {
		s.showError(s.showSession(won.Session()))
	}
	won.viewMu.Lock()
	defer won.viewMu.Unlock()
	s.announceEnding(won, won.caption(), won.ending)
}

// caption names a job among others, in a few words. The caller holds viewMu.
func (j *job) caption() string {
	status := j.View().Status()
	if j.attempt.contest != nil {
		return status.Attempt
	}
	return quoted(status.Title, 30)
}

// withRivals returns a run and, if it is an attempt, the others that are going.
func (s *server) withRivals(r *run) []*run {
	return s.findAll(func(other *run) bool {
		return other == r || r.attempt.contest != nil && other.attempt.contest == r.attempt.contest && !other.ended()
	})
}
