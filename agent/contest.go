package agent

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/session"
)

// A Contest is the attempts at one task. Its methods are safe for concurrent use.
//
// The winner is to be the newest session, and its report is to have them all. So an attempt whose
// work is over does not conclude by itself: it waits until the contest releases it, and the best is
// released last. [Contest.decide] has the rules.
type Contest struct {
	agent  *Agent
	id     string
	inTurn bool
	ctx    context.Context // that of each attempt is derived from it
	cancel context.CancelCauseFunc

	attempts []*attempt
	started  chan *Run      // with room for all
	going    sync.WaitGroup // the starting of attempts, and each until it has ended
	done     chan struct{}

	passedBefore atomic.Bool // auto.check has been seen to pass on the user's files as they are

	phasesMu sync.Mutex  // guards what follows, and the state of each attempt; no other lock is taken under it
	grace    *time.Timer // runs while an attempt that has passed waits
	last     *Run        // to have ended
	tried    bool        // see [Contest.claimTrial]
}

func newContest(ctx context.Context, a *Agent, inTurn bool) *Contest {
	c := &Contest{agent: a, id: session.NewID(), inTurn: inTurn, started: make(chan *Run, maxAttempts), done: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	return c
}

// Runs yields each attempt as it starts, and ends when no more will. It can be used once.
func (c *Contest) Runs() iter.Seq[*Run] {
	return func(yield func(*Run) bool) {
		for run := range c.started {
			if !yield(run) {
				return
			}
		}
	}
}

// Winner waits until all attempts have ended. It returns the one that has won, or else the best.
// One that the user has stopped is that only if they have stopped all that were left.
func (c *Contest) Winner() *Run {
	<-c.done
	return c.last
}

// Stop stops all attempts, and returns at once. One that has passed still wins.
func (c *Contest) Stop() { c.cancel(nil) }

// enter adds an attempt, before the contest is opened.
func (c *Contest) enter(req Request, model config.Model) {
	at := &attempt{contest: c, number: len(c.attempts) + 1, model: model, worked: make(chan struct{}), released: make(chan struct{}, 1)}
	at.ctx, at.cancel = context.WithCancelCause(c.ctx)
	at.req = req
	at.req.Timeout = 0
	at.req.attempt = at
	c.attempts = append(c.attempts, at)
}

// open starts the first attempt, and sees to the rest in the background.
func (c *Contest) open(timeout time.Duration) error {
	c.agent.contests.Store(c, true)
	err := c.start(c.attempts[0])
	if err == nil {
		c.going.Go(c.startRest)
	}
	go c.close(timeout)
	return err
}

func (c *Contest) startRest() {
	defer close(c.started)
	for i, at := range c.attempts[1:] {
		if c.inTurn {
			<-c.attempts[i].worked
		}
		err := at.ctx.Err()
		if err == nil {
			err = c.start(at)
		}
		if err != nil {
			at.skip(at.whyNotStarted(err))
		}
	}
}

func (c *Contest) start(at *attempt) error {
	run, err := c.agent.Start(at.ctx, at.req)
	if err != nil {
		return err
	}
	c.started <- run
	c.going.Go(func() {
		<-run.Done()
		at.end(run)
	})
	return nil
}

// close waits for the end of all attempts, or ends them at a timeout.
func (c *Contest) close(timeout time.Duration) {
	if timeout > 0 {
		timer := time.AfterFunc(timeout, func() { c.cancel(timedOut(timeout)) })
		defer timer.Stop()
	}
	c.going.Wait()
	c.cancel(nil)
	canResume := func(at *attempt) bool { return at.result != nil && at.result.Abandoned }
	if c.last != nil && !slices.ContainsFunc(c.attempts, canResume) {
		c.last.store.RemovePool(c.id)
	}
	c.agent.contests.Delete(c)
	close(c.done)
}

// endContests comes before the runs are stopped one by one: the best attempt would wait for the others, and another might start.
func (a *Agent) endContests() {
	for key := range a.contests.Range {
		c := key.(*Contest)
		c.cancel(event.ErrShutDown)
		<-c.done
	}
}
