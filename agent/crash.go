package agent

import (
	"errors"
	"slices"
	"time"

	"agentd/agent/session/store"
	"agentd/workspace"
)

// ErrAbandoned is the cause with which a door that is going away cancels its runs. They
// then count as unfinished, like those of a process that died.
var ErrAbandoned = errors.New("the editor was closed")

// Unfinished returns the workspace's newest session, if its run was cut short by a crash
// or a closed editor. It makes no store where there is none.
func (a *Agent) Unfinished() (Session, bool) {
	if !store.Exists(a.options.Settings.Env.StateDir()) {
		return Session{}, false
	}
	s, err := a.Session("last")
	return s, err == nil && (s.State == interruptedState || s.Result != nil && s.Result.abandoned())
}

func (r Result) abandoned() bool { return r.Stop == Cancelled && r.Detail == ErrAbandoned.Error() }

// A spentRecord is what an autonomous run has cost so far, with the calls that left no reply.
type spentRecord struct {
	Cost float64 `json:"cost"`
}

func (spentRecord) eventType() string { return "spent" }

// paid is called by the ledger. If the store fails, the run finds out at its next record.
func (r *Run) paid(total float64) { _ = appendLog(r.store, r.id, spentRecord{total}) }

// cutShort returns the limits of a log's last run, with what it had used of them, if it was
// autonomous and is unfinished. To resume it must not give it a new budget, or a crash in a
// loop could spend without end.
func cutShort(log []record) (auto *AutoLimits, failedChecks int) {
	replies := 0.0 // a log from before there were records of what was spent has only these
	for _, r := range log {
		if start, ok := r.(Start); ok {
			if auto = nil; start.Auto != nil {
				auto, replies = new(*start.Auto), start.Auto.Spent
			}
		} else if auto == nil {
			continue
		}
		switch r := r.(type) {
		case promptRecord:
			failedChecks = 0
		case checkRecord:
			if r.Failed {
				failedChecks++
			}
		case Turn:
			auto.Turn = r.Number
		case spentRecord:
			auto.Spent = r.Cost
		case replyRecord:
			replies += r.Cost
			auto.Spent = max(auto.Spent, replies)
		case Result:
			if !r.abandoned() {
				auto, failedChecks = nil, 0
			}
		}
	}
	return auto, failedChecks
}

// An intentRecord is a change that a call is about to make. It counts only if the process
// dies before the call has its result.
type intentRecord struct {
	workspace.Delta
	Time time.Time `json:"time"`
}

func (intentRecord) eventType() string { return "intent" }

// intend is called by a tool, while the run's own goroutine waits for that. What could not
// be undone must not be done, so a failure ends the run there and then.
func (r *Run) intend(d workspace.Delta) {
	if err := appendLog(r.store, r.id, intentRecord{d, time.Now()}); err != nil {
		r.cancel(&ending{Internal, err.Error()})
	}
}

// afterCrash returns the records that close what a log has left open: what the running
// call had changed, so that it can be undone, and a result for each call that has none.
func (c *conversation) afterCrash(files *workspace.View) []record {
	change := changeRecord{Turn: c.turns(), Step: c.steps()}
	met := map[string]bool{}
	for _, intent := range slices.Backward(c.intents) { // an edit that lost a race was planned anew
		if path, _, _ := intent.Versions(); !met[path] {
			met[path] = true
			if d, happened := files.Settle(intent.Delta, intent.Time); happened {
				change.Deltas = append(change.Deltas, d)
			}
		}
	}
	if len(change.Deltas) == 0 {
		return c.interrupted()
	}
	return append([]record{change}, c.interrupted()...)
}

// settleCrash closes the log of a session whose process died, for an undo that comes
// before any resume. What goes wrong here, the undo meets and reports itself.
func (a *Agent) settleCrash(id string) {
	s, err := a.ownSession(id)
	if err != nil || s.State != interruptedState {
		return
	}
	sessions, files, err := a.view(s)
	if err != nil {
		return
	}
	defer files.Close()
	release, err := sessions.Claim(s.ID)
	if err != nil {
		return
	}
	defer release()
	log, _ := readLog(sessions, s.ID)
	var past conversation
	for _, r := range log {
		past.fold(r)
	}
	_ = appendLog(sessions, s.ID, past.afterCrash(files)...)
}
