package agent

import (
	"context"
	"errors"
	"fmt"

	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// Revert takes the hunks of a file that are picked out of it, and has the model told. It
// reports whether there were any. It needs [Options.Review].
func (a *Agent) Revert(ctx context.Context, path string, picked func(changes.Hunk) bool) (bool, error) {
	const most = 3000
	change, id, err := a.options.Review.Revert(ctx, path, picked)
	if err != nil || change.Name == "" {
		return false, err
	}
	store, err := a.openStore()
	if err != nil {
		return true, err
	}
	diff := text.Fence("diff", text.Head(text.Unified(change.Name, change.After, change.Before), most))
	note := fmt.Sprintf("[agentd] The user has reviewed your work on %s, and reverted this. Do not make that change again unless asked.\n%s", change.Name, diff)
	return true, store.Leave(id, session.Note{Text: a.Redact(a.options.Workspace.FolderOf(path), note)})
}

// Recall brings under [Options.Review] what a session has changed in another process, or
// before a restart. It does nothing for one that this agent has run or recalled.
func (a *Agent) Recall(id string) error {
	info, err := a.ownSession(id)
	if errors.Is(err, ErrNoSessions) {
		return nil
	}
	if err != nil || !a.firstTime(a.reviewed, info.ID) {
		return err
	}
	store, err := a.openStore()
	if err != nil {
		return err
	}
	checkout, err := a.openCheckout(info, store)
	if err != nil {
		return err
	}
	defer checkout.Close()
	standing, err := store.Standing(info.ID)
	for _, change := range standing {
		checkout.Changes.Recall(change.Deltas)
	}
	return err
}
