package agent

import (
	"context"
	"errors"
	"strings"

	"agentd/agent/event"
	"agentd/agent/provider"
	"agentd/internal/text"
)

// whichAttempt returns nil unless the run is an attempt. One that resumes an attempt which was cut
// short has no contest any more, but it still shares the money.
func (l *launch) whichAttempt() *event.Attempt {
	if l.req.attempt != nil {
		return l.req.attempt.event()
	}
	resumes := l.req.Prompt == "" && !l.req.Compact && !l.req.Plan
	if resumes && l.session.Run.CutShort() {
		return l.session.Run.Attempt
	}
	return nil
}

// pool returns the money that the run shares with other attempts, if it is one.
func (l *launch) pool() provider.Pool {
	which := l.whichAttempt()
	if which == nil {
		return provider.Pool{}
	}
	atOnce := min(which.Of, l.settings.Limits.IsolatedRuns)
	if which.InTurn {
		atOnce = 1
	}
	return provider.Pool{Book: l.store.Pool(which.Contest, l.session.ID), AtOnce: atOnce}
}

// compete is the work of an attempt, up to the moment at which its contest lets it conclude.
func (l *launch) compete(ctx context.Context, at *attempt) (answer string, why error) {
	for {
		answer = ""
		if why = l.awaitTurn(ctx); why == nil {
			at.beginWork()
			answer, why = l.loop.Work(ctx, l.hosted.commands)
		}
		if why != nil && ctx.Err() != nil {
			why = whyStopped(ctx)
		}
		// As long as it is shown as running, it must take the user's messages and their stop.
		l.peek()
		if err := l.session.ReopenInbox(); err != nil && why == nil {
			why = err
		}
		l.hosted.processes.Close()
		at.endWork(l.show(at, why))
		l.leaveQueue() // only now, or an attempt that is no longer needed would take the place
		if at.contest.claimTrial(at) && l.loop.PassesUnchanged(ctx, l.hosted.commands) {
			at.contest.passedBefore.Store(true)
		}

		var steered bool
		if steered, why = l.awaitOthers(ctx, at, why); !steered {
			return answer, l.compare(at, why)
		}
		at.goBack()
		_ = l.session.Append(event.Standby{}) // if the store has failed, the loop finds out at its first record
		if err := l.joinQueue(); err != nil {
			return answer, err
		}
	}
}

// compare has the last attempt to conclude report on all, and returns its ending. Every door takes
// that for the ending of the whole, so it must not be "completed" if none has won.
func (l *launch) compare(at *attempt, why error) error {
	outcomes := at.outcomes(l.session.ID)
	if outcomes == nil {
		return why
	}
	l.loop.Compare(outcomes, at.contest.passedBefore.Load())
	own := outcomes[at.number-1]
	if why != nil || own.Won {
		return why
	}
	fault := "changed nothing"
	if len(own.Weakened) > 0 {
		fault = "changed tests by more than additions: " + text.Brief(strings.Join(own.Weakened, ", "), 150)
	}
	return &event.Ending{Stop: event.Unverified, Detail: "no attempt has won. The best " + fault}
}

// show judges the work of an attempt that has ended for some reason.
func (l *launch) show(at *attempt, why error) showing {
	shown := showing{completed: why == nil, withdrawn: at.isStoppedByUser(why), checked: l.loop.Checked(), weakened: l.loop.AlteredTests()}
	if ending, ok := errors.AsType[*event.Ending](why); ok {
		shown.outOfMoney = ending.Stop == event.CostLimit
	}
	files, lines, err := l.diffSize()
	if err != nil {
		files = l.session.Work.Evidence().Files
	} else {
		shown.lines = &lines
	}
	shown.files = files
	shown.changed = files > 0 && l.loop.HasWork()
	return shown
}

// isStoppedByUser reports whether an error is the stop of this attempt alone, and not by its contest.
func (at *attempt) isStoppedByUser(why error) bool {
	return at.ctx.Err() == nil && (errors.Is(why, context.Canceled) || errors.Is(why, event.ErrSaved))
}

// awaitOthers returns when the attempt is to conclude, and with which ending, or when the user has sent it back to work.
func (l *launch) awaitOthers(ctx context.Context, at *attempt, why error) (steered bool, _ error) {
	if len(at.released) == 0 {
		_ = l.session.Append(event.Standby{Reason: event.ForAttempts}) // if the store has failed, the last record finds out
	}
	stopped := ctx.Done()
	for {
		select {
		case <-stopped:
			stopped = nil
			if at.isStoppedByUser(context.Cause(ctx)) {
				why = context.Canceled
				at.withdraw()
			}
		case <-l.session.Steered():
			if ctx.Err() == nil && l.session.HasSteering() {
				return true, why
			}
		case <-at.released:
			// Like any run, it completes only by closing an empty inbox.
			closed, err := l.session.CloseInbox(false)
			hasMail := !closed && err == nil && (why == nil || l.session.HasSteering())
			return hasMail && ctx.Err() == nil, why
		}
	}
}
