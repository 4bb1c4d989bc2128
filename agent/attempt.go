package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentd/agent/config"
	"agentd/agent/event"
)

// A phase is how far an attempt has come. A message from the user takes one that waits back to the first.
type phase int

const (
	unstarted phase = iota // or it waits its turn
	working
	waiting    // for the others
	concluding // it has been released
	ended      // or it will never start
)

// An attempt is one run of a [Contest], as the contest sees it.
type attempt struct {
	contest *Contest
	number  int // from 1
	model   config.Model
	req     Request
	ctx     context.Context
	cancel  context.CancelCauseFunc

	worked   chan struct{} // closed when it is first past working
	released chan struct{} // yields when it is to conclude

	// Guarded by the contest's phasesMu.
	showing
	phase   phase
	steered bool // after its work was over
	began   time.Time
	took    time.Duration // at work
	skipped string        // why it was not started
	result  *event.Result
}

func (at *attempt) name() string { return fmt.Sprint("attempt ", at.number) }

func (at *attempt) event() *event.Attempt {
	c := at.contest
	return &event.Attempt{Contest: c.id, Number: at.number, Of: len(c.attempts), InTurn: c.inTurn}
}

// change has the contest act on a change to the attempt.
func (at *attempt) change(change func()) {
	at.contest.phasesMu.Lock()
	defer at.contest.phasesMu.Unlock()
	change()
	at.contest.decide() // first, since the next in turn goes by what it has decided
	if at.phase >= waiting {
		select {
		case <-at.worked:
		default:
			close(at.worked)
		}
	}
}

func (at *attempt) beginWork() {
	at.change(func() {
		at.phase = working
		at.began = time.Now()
	})
}

func (at *attempt) endWork(shown showing) {
	at.change(func() {
		if at.phase == working {
			at.took += time.Since(at.began)
		}
		at.phase = waiting
		at.showing = shown
	})
}

func (at *attempt) withdraw() { at.change(func() { at.withdrawn = true }) }

// goBack is for an attempt that waits or has been released, and that has a message from the user.
func (at *attempt) goBack() {
	at.change(func() {
		at.phase = unstarted
		at.steered = true
		select {
		case <-at.released:
		default:
		}
	})
}

// whyNotStarted explains an error in starting the attempt. If it was stopped meanwhile, the error only says how far it had come.
func (at *attempt) whyNotStarted(err error) string {
	if at.ctx.Err() == nil {
		return err.Error()
	}
	if ending, ok := errors.AsType[*event.Ending](context.Cause(at.ctx)); ok {
		return ending.Detail
	}
	return "the attempts were stopped"
}

func (at *attempt) skip(why string) {
	at.change(func() {
		at.phase = ended
		at.skipped = why
	})
}

func (at *attempt) end(run *Run) {
	at.change(func() {
		at.phase = ended
		at.result = run.Result()
		at.contest.last = run
	})
}

// release lets an attempt that waits conclude. phasesMu must be held.
func (at *attempt) release() {
	at.phase = concluding
	at.released <- struct{}{}
}

// isLast reports whether all other attempts have ended. phasesMu must be held.
func (at *attempt) isLast() bool {
	return !slices.ContainsFunc(at.contest.attempts, func(other *attempt) bool { return other != at && other.phase != ended })
}

// outcomes returns what came of each attempt if this one, in some session, is the last to conclude, and else nil.
func (at *attempt) outcomes(session string) (all []event.AttemptOutcome) {
	at.contest.phasesMu.Lock()
	defer at.contest.phasesMu.Unlock()
	if !at.isLast() {
		return nil
	}
	for _, each := range at.contest.attempts {
		outcome := event.AttemptOutcome{
			Number: each.number, Model: each.model.Name, Detail: each.skipped, Seconds: each.took.Round(time.Millisecond).Seconds(),
			Checked: each.checked, Weakened: each.weakened, Files: each.files, Lines: each.lines,
		}
		if result := each.result; result != nil {
			outcome.Session = result.Session
			outcome.Stop = result.Stop
			outcome.Detail = result.Detail
			outcome.Spending = result.Spending
		}
		if each == at {
			outcome.Session = session
			outcome.Won = at.passed()
		}
		all = append(all, outcome)
	}
	return all
}
