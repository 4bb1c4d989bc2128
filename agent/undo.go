package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// ErrNothingToUndo means that no turn has changes that are still to be taken back.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// Undo takes back the last turn that changed anything and has not been undone: of one
// session, or if id is "" of the whole workspace.
func (a *Agent) Undo(ctx context.Context, id string) (event.Undo, error) {
	store, err := a.openStore()
	if err != nil {
		return event.Undo{}, err
	}
	a.settleCrash(id)
	if err := a.collectBackground(); err != nil {
		return event.Undo{}, err
	}
	target, last, err := a.changeToUndo(id, store)
	if err != nil {
		return event.Undo{}, err
	}
	var undo event.Undo
	err = a.betweenRuns(target, "undo", func(s *idleSession) (err error) {
		undo, err = s.undoLast(ctx, last.Apply != 0)
		return err
	})
	return undo, err
}

// undoLast takes back the session's last turn that stands, or its last apply.
func (s *idleSession) undoLast(ctx context.Context, isApply bool) (event.Undo, error) {
	log, err := s.Log()
	if err != nil {
		return event.Undo{}, err
	}
	standing := slices.DeleteFunc(log.Standing(), func(c session.Change) bool { return isApply != (c.Apply != 0) })
	if len(standing) == 0 {
		return event.Undo{}, ErrNothingToUndo // another process was quicker
	}
	last := standing[len(standing)-1]
	undo := event.Undo{Session: s.ID, Turn: last.Turn, Prompt: text.Brief(log.PromptOf(last.Turn), 60), Apply: last.Apply, InCopy: s.Isolated && !isApply}
	open := s.working
	if isApply {
		undo.Prompt = s.title()
		open = s.own
	}
	checkout, err := open()
	if err != nil {
		return event.Undo{}, err
	}
	_, begun := log.NextApply()
	checkout.Changes.ClearTemporaries(begun)
	undo.Files = takeBack(ctx, s.Session, checkout, log.DeltasOf(undo))
	// After a failure the turn stays the last, so that undo can be tried again.
	if event.HasFailure(undo.Files) {
		return undo, errors.New(undo.String() + "\nMend the cause, and undo again")
	}
	records := []session.Record{session.Reversal{}, undo}
	if isApply {
		return undo, s.Append(records...)
	}
	return undo, s.Append(slices.Concat(closingRecords(s.Session, checkout), records, undoneTasks(s.Session, undo.Files))...)
}

// takeBack undoes changes so that a redo can bring them back.
func takeBack(ctx context.Context, s *session.Session, checkout *workspace.Checkout, deltas []changes.Delta) []changes.Undone {
	return checkout.Changes.UndoReversibly(ctx, deltas, func(d changes.Delta) error {
		return s.Write(session.Reversal{Deltas: []changes.Delta{d}})
	})
}

// undoneTasks returns the records by which no task counts as done whose files have gone back. It is
// skipped and not opened again, or the next autonomous run would do what the user has just undone.
func undoneTasks(s *session.Session, files []changes.Undone) (records []session.Record) {
	for _, task := range s.Plan.Tasks {
		wentBack := func(f changes.Undone) bool { return f.Reason == "" && slices.Contains(task.Files, f.Name) }
		if task.Status == plan.Done && slices.ContainsFunc(files, wentBack) {
			records = append(records, session.PlanChange{Change: plan.Change{Task: task.ID, Status: plan.Skipped, Result: "The user took its changes back."}})
		}
	}
	return records
}

// closingRecords returns those that come before the model is told of files that have gone back.
func closingRecords(s *session.Session, checkout *workspace.Checkout) []session.Record {
	seen := session.Sightings{Seen: checkout.Files.KeepPictures(), Adopted: len(s.Reverted)}
	return append(call.Interrupted(s.State), seen)
}

// changeToUndo returns the newest change that stands among the sessions that are meant, and whose it is.
func (a *Agent) changeToUndo(id string, store *session.Store) (session.Info, session.Change, error) {
	candidates, err := a.sessionsMeant(id)
	if err != nil {
		return session.Info{}, session.Change{}, err
	}
	owner, change, err := store.NewestChange(candidates)
	if owner.ID == "" && id != "" && err == nil && candidates[0].Copy != "" {
		err = fmt.Errorf("%w in this session. Another run's apply is undone in that run's session", ErrNothingToUndo)
	}
	if owner.ID == "" {
		err = cmp.Or(err, ErrNothingToUndo)
	}
	return owner, change, err
}

// sessionsMeant returns one session, or for "" all those of the workspace.
func (a *Agent) sessionsMeant(id string) ([]session.Info, error) {
	if id == "" {
		return a.Sessions(false)
	}
	info, err := a.OwnSession(id)
	return []session.Info{info}, err
}

// settleCrash closes the log of a session whose process died, for an undo or a review that comes
// before any resume. What goes wrong here, those meet and report themselves.
func (a *Agent) settleCrash(id string) {
	a.settlingMu.Lock()
	defer a.settlingMu.Unlock()
	info, err := a.OwnSession(id)
	if err != nil || !info.Crashed() {
		return
	}
	store, err := a.openStore()
	if err != nil {
		return
	}
	// Each editor that starts comes here, and to hold the session for nothing could turn a resume away.
	log, err := store.Log(info.ID)
	if err != nil {
		return
	}
	state := log.State()
	if !state.HasOpenCall() {
		return
	}
	checkout, err := a.openWorking(info, state.Isolated, store, nil, a.options.Review)
	if err != nil {
		return
	}
	defer checkout.Close()
	claimed, err := store.Claim(info.ID, nil)
	if err != nil {
		return
	}
	defer claimed.Close()
	_ = claimed.Append(call.AfterCrash(claimed.State, checkout.Changes)...)
}
