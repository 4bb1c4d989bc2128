package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/agent/event"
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
	err = a.betweenRuns(target, "redo", func(s *idleSession) (err error) {
		redo, err = s.redoLast(ctx)
		return err
	})
	return redo, err
}

func (s *idleSession) redoLast(ctx context.Context) (event.Redo, error) {
	log, err := s.Log()
	if err != nil {
		return event.Redo{}, err
	}
	setback, found := log.LastSetback()
	if !found {
		return event.Redo{}, ErrNothingToRedo // another process was quicker
	}
	redo := event.Redo{Session: s.ID, Of: setback.Record.Type(), Files: []changes.Undone{}}
	var rescued string
	switch back := setback.Record.(type) {
	case event.Undo:
		redo.Prompt = back.Prompt
		redo.Applied = back.Apply != 0
		rescued = back.Account().Rescued
	case event.Rewind:
		redo.Prompt = back.Prompt
		rescued = back.Account().Rescued
		redo.Conversation = back.TakesConversation()
	}
	kept := ""
	if rescued != "" {
		kept = ". The files that it replaced are kept in " + rescued
	}
	switch {
	case !setback.IsKept:
		return event.Redo{}, fmt.Errorf("the undo of %q was made by an agentd that had no redo%s", redo.Prompt, kept)
	case redo.Conversation && setback.Followed:
		return event.Redo{}, fmt.Errorf("the conversation has gone on since the rewind to before %q, so that cannot be taken back. `agentd show --json` still has the old messages%s", redo.Prompt, kept)
	}
	open := s.working
	if redo.Applied {
		open = s.own
	}
	checkout, err := open()
	if err != nil {
		return event.Redo{}, err
	}
	for _, file := range checkout.Changes.Redo(ctx, setback.Deltas) {
		if file.Outcome == changes.Conflict {
			file.Rescued = rescued // what the user wants is the version that did not come back
		}
		redo.Files = append(redo.Files, file)
	}
	account := redo.Account()
	isConflict := func(f changes.Undone) bool { return f.Outcome == changes.Conflict }
	switch {
	case account.Done == 0 && !redo.Conversation && slices.ContainsFunc(redo.Files, isConflict):
		account.Headline = fmt.Sprintf("Nothing of %q could be brought back.", redo.Prompt)
		return redo, errors.New(account.String() + "\nTake those changes out, and redo again")
	case event.HasFailure(redo.Files):
		return redo, errors.New(account.String() + "\nMend the cause, and redo again")
	case redo.Conversation, redo.Applied:
		return redo, s.Append(redo)
	}
	return redo, s.Append(append(closingRecords(s.Session, checkout), redo)...)
}
