package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// ErrNothingToRedo means that no undo or rewind is left to take back.
var ErrNothingToRedo = errors.New("there is nothing to redo")

// Redo takes back the last undo or rewind: of one session, or if id is "" of the whole workspace.
// What others have changed since stays.
func (a *Agent) Redo(ctx context.Context, id string) (redo event.Redo, err error) {
	store, err := a.openStore()
	if err != nil {
		return redo, err
	}
	candidates, err := a.sessionsMeant(id)
	if err != nil {
		return redo, err
	}
	target, found, err := store.NewestSetBack(candidates)
	if !found {
		return redo, cmp.Or(err, ErrNothingToRedo)
	}
	err = a.betweenRuns(target, "redo", func(s *session.Session, checkout *workspace.Checkout) (err error) {
		redo, err = redoLast(ctx, s, checkout)
		return err
	})
	return redo, err
}

func redoLast(ctx context.Context, s *session.Session, checkout *workspace.Checkout) (event.Redo, error) {
	log, err := s.Log()
	if err != nil {
		return event.Redo{}, err
	}
	setback, found := log.LastSetback()
	if !found {
		return event.Redo{}, ErrNothingToRedo // another process was quicker
	}
	redo := event.Redo{Session: s.ID, Of: setback.Record.Type(), Files: []changes.Undone{}}
	switch back := setback.Record.(type) {
	case event.Undo:
		redo.Prompt = back.Prompt
	case event.Rewind:
		redo.Prompt = back.Prompt
		redo.Conversation = back.TakesConversation()
	}
	switch {
	case !setback.IsKept:
		return event.Redo{}, fmt.Errorf("the undo of %q was made by an agentd that had no redo. What it replaced is in the folder undone, in the state folder", redo.Prompt)
	case redo.Conversation && setback.Followed:
		return event.Redo{}, fmt.Errorf("the conversation has gone on since the rewind to before %q, so that cannot be taken back. `agentd show --json` still has the old messages", redo.Prompt)
	}
	redo.Files = append(redo.Files, checkout.Changes.Redo(ctx, setback.Deltas)...)
	switch {
	case event.HasFailure(redo.Files):
		return redo, errors.New(redo.Account().String() + "\nMend the cause, and redo again")
	case redo.Conversation:
		return redo, s.Append(redo)
	}
	return redo, s.Append(append(closingRecords(s, checkout), redo)...)
}
