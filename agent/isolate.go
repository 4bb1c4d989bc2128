package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/isolation"
)

const (
	aboutCopy    = "You work in a copy of the workspace, which the user merges later. Their own files stay as they are. You can commit your own changes in it, and not theirs."
	aboutNewCopy = "The copy that you worked in is gone, and all your earlier changes with it. This is a new copy of the workspace as it is now."
)

// isolate gives an isolated run its copy: the session's, or a new one.
func (l *launch) isolate(ctx context.Context) (err error) {
	a := l.agent
	folder := session.CopyFolder(a.env().StateDir(), l.session.ID)
	if l.session.Isolated {
		if l.copy, err = isolation.Open(folder); err == nil {
			return l.copy.CheckUsable()
		}
		if !errors.Is(err, isolation.ErrNoCopy) {
			return err
		}
	} else if !l.req.Isolated {
		return nil
	}
	if err := l.leaveEarlierPlace(); err != nil {
		return err
	}
	own := a.openForReading(l.project.Path, l.settings)
	defer own.Close()
	var warnings []string
	l.copy, warnings, err = own.Isolate(ctx, a.env().Get("HOME"), folder)
	l.warnings = append(l.warnings, warnings...)
	l.madeCopy = err == nil
	return err
}

// leaveEarlierPlace sees to it that no change of the session's is taken for one in the copy that it is about to get.
func (l *launch) leaveEarlierPlace() error {
	if err := l.agent.endProcessesOf(l.session.ID); err != nil {
		return err
	}
	log, err := l.session.Log()
	switch {
	case err != nil:
		return err
	case !l.session.Isolated && log.HasChangedFiles():
		return errors.New("this conversation has changed your own files, so it cannot move to a copy. Start a new one for that, or go on without isolation")
	case l.session.Isolated:
		l.notes = append(l.notes, aboutNewCopy)
		if log.IsDiscarded() {
			return nil
		}
		l.warnings = append(l.warnings, "The session's copy has been removed from the state folder, so it goes on in a new one.")
		discard := event.Discard{Session: l.session.ID, Prompt: text.Brief(log.PromptOf(1), 60)}
		l.run.view.Apply(discard) // it comes before the run's events
		return l.session.Append(discard)
	}
	l.notes = append(l.notes, aboutCopy)
	return nil
}

// open returns the files that the run works on.
func (l *launch) open(rules workspace.Rules, seen map[string]string) *workspace.Checkout {
	if l.copy != nil {
		return l.agent.options.Workspace.OpenCopy(l.project, l.copy, rules, seen)
	}
	return l.agent.options.Workspace.Open(l.project, rules, seen)
}

// openCopy returns that of an isolated session.
func (a *Agent) openCopy(id string) (*isolation.Copy, error) {
	copied, err := isolation.Open(session.CopyFolder(a.env().StateDir(), id))
	if errors.Is(err, isolation.ErrNoCopy) {
		return nil, fmt.Errorf("the copy of session %s has been discarded", id)
	}
	return copied, err
}

// appliedCopyTime is how long a copy is kept for follow-ups once the workspace has all of it.
const appliedCopyTime = 7 * 24 * time.Hour

// pruneCopies removes the copies that hold no work: those that were applied or left unchanged long ago, and those whose run never began.
func (a *Agent) pruneCopies(store *session.Store) {
	store.FinishRemovals()
	for _, id := range store.RunningOrIsolated() {
		found, err := store.List("", id, 1)
		switch {
		case err != nil:
			return
		case len(found) == 0:
			store.RemoveOrphanedCopy(id)
		case !event.HoldsWork(found[0].Copy) && time.Since(store.LastTouched(found[0])) > appliedCopyTime:
			_ = a.betweenRuns(found[0], "", (*idleSession).discardIfApplied)
		}
	}
}
