package chat

import (
	"context"
	"slices"

	"agentd/agent"
	"agentd/agent/present"
)

// A contest is the attempts at one task. The first is shown, and the others run in the background.
type contest struct {
	handle *agent.Contest
	starts <-chan *agent.Run // closed once no more attempts will start

	attempts  []*followedSession
	endAlerts map[string]present.Alert // by session
	stopped   bool                     // by the user
	settled   bool
	winner    *agent.Run // once it is settled
}

// startContest returns the first attempt with its contest.
func startContest(ctx context.Context, a *agent.Agent, req agent.Request) (*agent.Run, *contest, error) {
	handle, err := a.StartAttempts(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	starts := make(chan *agent.Run)
	go func() {
		defer close(starts)
		for run := range handle.Runs() {
			starts <- run
		}
	}()
	return <-starts, &contest{handle: handle, starts: starts, endAlerts: map[string]present.Alert{}}, nil
}

func (c *contest) add(attempt *followedSession) {
	attempt.contest = c
	c.attempts = append(c.attempts, attempt)
}

func (c *contest) stop() {
	c.stopped = true
	c.handle.Stop()
	for _, attempt := range c.attempts {
		attempt.stopped = attempt.run != nil
	}
}

// isOver reports whether there is a winner, and the last event of every attempt has been taken.
func (c *contest) isOver() bool {
	return c.settled && !slices.ContainsFunc(c.attempts, func(s *followedSession) bool { return s.run != nil })
}

func (m *model) followContest(c *contest, first *followedSession) {
	c.add(first)
	m.contests = append(m.contests, c)
	m.awaitAttempt(c)
	if m.leaving {
		c.stop()
	}
}

func (m *model) awaitAttempt(c *contest) {
	m.beside(func() step {
		run, started := <-c.starts
		if !started {
			winner := c.handle.Winner()
			return func(*model) {
				c.settled = true
				c.winner = winner
			}
		}
		return func(m *model) {
			attempt := m.followRun(run)
			c.add(attempt)
			m.background = append(m.background, attempt)
			m.awaitAttempt(c)
		}
	})
}

// shownContest returns the one of which an attempt is on the screen, or nil. An attempt that the user
// has gone on with is a conversation like any other.
func (m *model) shownContest() *contest {
	for _, c := range m.contests {
		isAttempt := slices.ContainsFunc(c.attempts, func(s *followedSession) bool { return s.id == m.shown.id })
		if isAttempt && (m.shown.run == nil || m.shown.contest == c) {
			return c
		}
	}
	return nil
}

// nameWinners ends the contests that are over. It waits for any job, which counts on the session that it began in.
func (m *model) nameWinners() {
	for _, c := range slices.Clone(m.contests) {
		if c.isOver() && m.job == nil {
			m.nameWinner(c)
			m.contests = slices.DeleteFunc(m.contests, func(other *contest) bool { return other == c })
		}
	}
}

// nameWinner turns to the winner if the user is watching the attempts, and otherwise has the footer tell of it.
func (m *model) nameWinner(c *contest) {
	i := slices.IndexFunc(c.attempts, func(s *followedSession) bool { return s.id == c.winner.Session() })
	winner := c.attempts[i]
	if alert, ok := c.endAlerts[winner.id]; ok {
		m.notify(alert)
	}
	switch {
	case winner.id == m.shown.id || m.ownRunIn(winner.id) != nil:
	case m.shownContest() == c:
		m.turnTo(winner.id)
		m.adopt(winner)
	default:
		m.background = append(m.background, winner)
	}
}
