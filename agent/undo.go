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
	target, err := a.sessionToUndo(id, store)
	if err != nil {
		return event.Undo{}, err
	}
	var undo event.Undo
	err = a.betweenRuns(target, "undo", func(s *session.Session, checkout *workspace.Checkout) (err error) {
		undo, err = undoLastTurn(ctx, s, checkout)
		return err
	})
	return undo, err
}

// betweenRuns holds a session that has no run, and lets a function change it and its files. verb names that in an error.
func (a *Agent) betweenRuns(info session.Info, verb string, change func(*session.Session, *workspace.Checkout) error) error {
	store, err := a.openStore()
	if err != nil {
		return err
	}
	claimed, err := store.Claim(info.ID, nil)
	if errors.Is(err, session.ErrClaimed) {
		return fmt.Errorf("%q is still running, in session %s. Stop it or let it end, and then %s", text.Brief(info.Title, 60), info.ID, verb)
	}
	if err != nil {
		return err
	}
	defer claimed.Close()
	claimed.Connect(func(event.Event) {}, func(words string) string { return a.Redact(info.Workspace, words) })
	review := a.options.Review
	if review == nil { // an editor may have the files under review, and its hunks must follow
		review = a.options.Workspace.NewReview(func(string) {})
		review.Use(shelf{a})
		defer review.Close()
	}
	checkout, err := a.openCheckout(info, store, claimed.Seen, review)
	if err != nil {
		return err
	}
	defer checkout.Close()
	for _, amendment := range claimed.Reverted { // they came first
		checkout.Files.Adopt(amendment)
	}
	return change(claimed, checkout)
}

func undoLastTurn(ctx context.Context, s *session.Session, checkout *workspace.Checkout) (event.Undo, error) {
	log, err := s.Log()
	if err != nil {
		return event.Undo{}, err
	}
	standing := log.Standing()
	if len(standing) == 0 {
		return event.Undo{}, ErrNothingToUndo // another process was quicker
	}
	turn := standing[len(standing)-1].Turn
	undo := event.Undo{Session: s.ID, Turn: turn, Prompt: text.Brief(log.PromptOf(turn), 60)}
	undo.Files = takeBack(ctx, s, checkout, log.DeltasOf(undo))
	// After a failure the turn stays the last, so that undo can be tried again.
	if event.HasFailure(undo.Files) {
		return undo, errors.New(undo.String() + "\nMend the cause, and undo again")
	}
	return undo, s.Append(slices.Concat(closingRecords(s, checkout), []session.Record{session.Reversal{}, undo}, undoneTasks(s, undo.Files))...)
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

// sessionToUndo returns the session, among those meant, whose last change is the newest.
func (a *Agent) sessionToUndo(id string, store *session.Store) (session.Info, error) {
	candidates, err := a.sessionsMeant(id)
	if err != nil {
		return session.Info{}, err
	}
	newest, found, err := store.NewestChanged(candidates)
	if !found {
		return newest, cmp.Or(err, ErrNothingToUndo)
	}
	return newest, nil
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
	if log, err := store.Log(info.ID); err != nil || !log.State().HasOpenCall() {
		return
	}
	checkout, err := a.openCheckout(info, store, nil, a.options.Review)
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
