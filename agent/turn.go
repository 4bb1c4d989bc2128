package agent

import (
	"context"
	"time"

	"agentd/agent/event"
)

// isIsolated reports whether the run works in a copy, also before its session has a record of that.
func (l *launch) isIsolated() bool { return l.req.Isolated || l.session.Isolated }

// joinQueue gives an isolated run its place. One that only summarises its session needs none.
func (l *launch) joinQueue() (err error) {
	if l.isIsolated() && !l.req.Compact {
		l.ticket, err = l.store.JoinQueue()
	}
	return err
}

func (l *launch) leaveQueue() {
	if l.ticket != nil {
		l.ticket.Leave()
		l.ticket = nil
	}
}

// workInTurn runs the loop, once the run's turn has come.
func (l *launch) workInTurn(ctx context.Context) (answer string, err error) {
	if l.req.attempt != nil {
		return l.compete(ctx, l.req.attempt)
	}
	if err := l.awaitTurn(ctx); err != nil {
		return "", err
	}
	return l.loop.Work(ctx, l.hosted.commands)
}

// awaitTurn waits until fewer runs than the limit are ahead. It polls, since a process that dies tells nobody.
func (l *launch) awaitTurn(ctx context.Context) error {
	if l.ticket == nil {
		return nil
	}
	limit := l.settings.Limits.IsolatedRuns
	ahead, err := l.ticket.Ahead()
	if ahead < limit || err != nil {
		return err
	}
	if err := l.session.Append(event.Standby{Reason: event.InQueue, Limit: limit}); err != nil {
		return err
	}
	l.dropLostHolds()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for ahead >= limit {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
		if ahead, err = l.ticket.Ahead(); err != nil {
			return err
		}
	}
	return l.session.Append(event.Standby{})
}

// dropLostHolds ends what the session held for a call when it crashed. The runs ahead would take that
// call for one under way, and could wait for it for ever.
func (l *launch) dropLostHolds() {
	nothing := func(_, _ float64) float64 { return 0 }
	_ = l.store.Book(l.session.ID).Hold(nothing) // if the store has failed, those runs end too
	if attempt := l.session.Run.Attempt; attempt != nil {
		_ = l.store.Pool(attempt.Contest, l.session.ID).Hold(nothing)
	}
}
