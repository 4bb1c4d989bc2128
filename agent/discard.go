package agent

import (
	"context"
	"fmt"

	"agentd/agent/event"
	"agentd/workspace"
)

// Discard removes an isolated session's copy, with whatever has not been applied. The conversation stays.
// An id of "" means the isolated session that was last worked on.
func (a *Agent) Discard(id string) (discarded event.Discard, err error) {
	store, err := a.openStore()
	if err != nil {
		return discarded, err
	}
	store.FinishRemovals()
	info, err := a.IsolatedSession(id)
	if err != nil {
		return discarded, err
	}
	if info.Copy == event.CopyDiscarded {
		return discarded, fmt.Errorf("the copy of session %s has been discarded already", info.ID)
	}
	a.settleCrash(info.ID) // or its changes would count for the next copy
	err = a.betweenRuns(info, "discard", func(s *idleSession) error {
		if err := a.endProcessesOf(s.ID); err != nil {
			return err
		}
		discarded = event.Discard{Session: s.ID, Prompt: s.title()}
		// A copy that cannot be read must go too.
		_ = s.withParting(func(parting *workspace.Parting) error {
			pending, err := parting.Pending(context.Background())
			discarded.Unapplied = len(pending)
			discarded.Aside = parting.SetAside()
			return err
		})
		return s.discard(discarded)
	})
	return discarded, err
}

// discard removes the files first, since on a full disk that makes room for the record.
func (s *idleSession) discard(record event.Discard) error {
	if err := s.store.RemoveCopy(s.ID); err != nil {
		return err
	}
	return s.Append(record)
}

// discardIfApplied keeps a copy that has anything of its own: a change, a commit or an ignored file.
func (s *idleSession) discardIfApplied() error {
	return s.withParting(func(parting *workspace.Parting) error {
		pending, err := parting.Pending(context.Background())
		ignored, _ := parting.LeftBehind()
		if err != nil || len(pending) > 0 || len(ignored) > 0 || parting.HasOwnHistory(context.Background()) {
			return err
		}
		return s.discard(event.Discard{Session: s.ID, Prompt: s.title()})
	})
}

func (s *idleSession) withParting(use func(*workspace.Parting) error) error {
	log, err := s.Log()
	if err != nil {
		return err
	}
	copied, err := s.working()
	if err != nil {
		return err
	}
	parting, err := partingOf(copied, log)
	if err != nil {
		return err
	}
	defer parting.Close()
	return use(parting)
}
