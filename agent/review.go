package agent

import (
	"context"
	"errors"
	"fmt"

	"agentd/internal/text"
	"agentd/workspace"
)

// Revert takes the hunks of a file that are picked out of it, and has the model told. It
// reports whether there were any. It needs [Options.Review].
func (a *Agent) Revert(ctx context.Context, path string, picked func(workspace.Hunk) bool) (bool, error) {
	const most = 3000
	change, session, err := a.options.Review.Revert(ctx, path, picked)
	if err != nil || change.Name == "" {
		return false, err
	}
	sessions, err := a.openStore()
	if err != nil {
		return true, err
	}
	note := fmt.Sprintf("[agentd] The user has reviewed your work on %s, and reverted this. Do not make that change again unless asked.\n%s",
		change.Name, text.Fence("diff", text.Head(text.Unified(change.Name, change.After, change.Before), most)))
	return true, post(sessions, session, noteRecord{Text: a.Redact(a.options.Workspace.FolderOf(path), note)})
}

// Recall brings under [Options.Review] what a session has changed in another process, or
// before a restart. It does nothing for one that this agent has run or recalled.
func (a *Agent) Recall(session string) error {
	s, err := a.ownSession(session)
	if errors.Is(err, ErrNoSessions) {
		return nil
	} else if err != nil {
		return err
	}
	if _, known := a.reviewed.LoadOrStore(s.ID, true); known {
		return nil
	}
	sessions, files, err := a.view(s)
	if err != nil {
		return err
	}
	defer files.Close()
	stored, err := sessions.Changes(s.ID)
	log, err := decodeLog(s.ID, stored, err)
	for _, i := range standingChanges(log) {
		files.Recall(log[i].(changeRecord).Deltas)
	}
	return err
}
