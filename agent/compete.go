package agent

import (
	"context"
	"errors"

	"agentd/agent/event"
	"agentd/agent/provider"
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

		var steered bool
		if steered, why = l.awaitOthers(ctx, at, why); !steered {
			l.loop.Compare(at.outcomes(l.session.ID))
			return answer, why
		}
		at.goBack()
		_ = l.session.Append(event.Standby{}) // if the store has failed, the loop finds out at its first record
		if err := l.joinQueue(); err != nil {
			return answer, err
		}
	}
}

// show judges the work of an attempt that has ended for some reason.
func (l *launch) show(at *attempt, why error) showing {
	shown := showing{completed: why == nil, withdrawn: at.isStoppedByUser(why), checked: l.loop.Checked(), weakened: l.loop.AlteredTests()}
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
