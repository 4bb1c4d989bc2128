package session

import (
	"slices"
	"time"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
	"agentd/workspace/changes"
)

// CopyFolder returns where an isolated session has its copy of the workspace. It need not exist.
func CopyFolder(stateDir, id string) string { return store.CopyFolder(stateDir, id) }

// RemoveCopy frees the space of a session's copy. The caller must have claimed the session.
func (s *Store) RemoveCopy(id string) error { return asStoreError(s.db.RemoveCopy(id)) }

// FinishRemovals frees the space of the copies whose removal a crash has cut short.
func (s *Store) FinishRemovals() { s.db.FinishRemovals() }

// RemoveOrphanedCopy removes the copy of a session that was never stored, unless it is about to be.
func (s *Store) RemoveOrphanedCopy(id string) {
	if s.IsRunning(id) {
		return
	}
	if found, err := s.db.Sessions("", id, 1); err == nil && len(found) == 0 {
		_ = s.db.RemoveCopy(id)
	}
}

// LastTouched returns when a session was last run, or its work applied, taken back or discarded.
func (s *Store) LastTouched(info Info) time.Time {
	stored, _ := s.db.Setbacks(info.ID)
	if len(stored) == 0 {
		return info.Updated
	}
	return time.UnixMilli(max(info.Updated.UnixMilli(), stored[len(stored)-1].Time))
}

// RunningOrIsolated returns the ids of the sessions, of any project, that are held or have a copy.
func (s *Store) RunningOrIsolated() []string {
	ids := slices.Concat(s.db.Claimed(), s.db.Isolated())
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// copyState returns how a session's copy stands, or "" if it has never had one. last is the result of its last run, if that has one.
func (s *Store) copyState(id string, last *event.Result) string {
	if !s.db.HasCopy(id) {
		if s.db.WasDiscarded(id) {
			return event.CopyDiscarded
		}
		return ""
	}
	_, log, err := s.changesOf(id)
	if err != nil {
		return event.CopyUnapplied // which keeps it
	}
	if state := log.copyState(); state != event.CopyUnchanged || last != nil {
		return state
	}
	return event.CopyUnapplied // a call that is going, or that a crash has cut short, has no record of its changes yet
}

// copyState goes by the last thing that was done to the copy.
func (l Log) copyState() string {
	for _, record := range slices.Backward(l) {
		switch r := record.(type) {
		case event.Apply:
			return r.CopyState()
		case event.Redo:
			if r.Applied {
				return event.CopyApplied
			}
			return event.CopyUnapplied
		case event.Rewind:
			if len(r.Files) > 0 {
				return event.CopyUnapplied
			}
		case Change:
			if r.Apply != 0 || slices.ContainsFunc(r.Deltas, isWork) {
				return event.CopyUnapplied
			}
		case event.Discard:
			return event.CopyUnchanged
		default:
			return event.CopyUnapplied
		}
	}
	return event.CopyUnchanged
}

// discard takes in that the copy is gone, with all that was done in it.
func (s *State) discard() {
	s.leaveSideRun("")
	s.Run.end()
	s.Work = Work{}
	s.comebacks = nil
}

// Shared returns the versions of files that the copy has come to have in common with the workspace
// since it was made, with or without those that were applied. Of two for one file, the later holds.
func (l Log) Shared(withApplied bool) (versions []changes.Version) {
	discarded := l.lastDiscard()
	for _, place := range l.standing() {
		if change := l[place].(Change); place > discarded && (withApplied || change.Apply == 0) {
			versions = append(versions, change.Shared...)
		}
	}
	return versions
}

// CaughtUpTo returns the workspace's commit when its changes were last merged into the copy, or "".
func (l Log) CaughtUpTo() (commit string) {
	discarded := l.lastDiscard()
	for _, place := range l.standing() {
		if change := l[place].(Change); place > discarded && change.Commit != "" {
			commit = change.Commit
		}
	}
	return commit
}

// WorkInPlace returns the changes that stand where the session works, which for an isolated one is its copy.
func (l Log) WorkInPlace() (deltas []changes.Delta) {
	for _, change := range l.Standing() {
		if change.Apply == 0 {
			deltas = append(deltas, change.Deltas...)
		}
	}
	return deltas
}

// HasChangedFiles reports whether any such work stands.
func (l Log) HasChangedFiles() bool {
	return slices.ContainsFunc(l.WorkInPlace(), isWork)
}

// isWork is false for what commands leave behind: a build's output, or an empty folder.
func isWork(d changes.Delta) bool {
	isFolder := d.Covered() && d.Git == nil && d.InGit == "" && !d.IsFile()
	return !d.Ignored && !d.IsRebuilt() && !isFolder
}

// IsDiscarded reports whether the session's copy has been, and no run has come since.
func (l Log) IsDiscarded() bool {
	discarded := l.lastDiscard()
	return discarded >= 0 && !slices.ContainsFunc(l[discarded:], func(r Record) bool { return r.Type() == event.Start{}.Type() })
}

func (l Log) lastDiscard() int {
	for i, record := range slices.Backward(l) {
		if _, isDiscard := record.(event.Discard); isDiscard {
			return i
		}
	}
	return -1
}

// NextApply returns the number for an apply. One that a crash or a failure has cut short goes on
// under its own, so that one undo takes back all of it. begun is what that one had set out to change.
func (l Log) NextApply() (number int, begun []changes.Delta) {
	var isFinished bool
	for _, record := range l {
		switch r := record.(type) {
		case Change:
			if r.Apply > number {
				number = r.Apply
				begun = nil
				isFinished = false
			}
			if r.Apply != 0 {
				begun = append(begun, r.Deltas...)
			}
		case event.Apply:
			isFinished = isFinished || !r.HasFailed()
		case event.Undo, event.Discard, event.Start:
			isFinished = true
		}
	}
	if number == 0 || isFinished {
		return number + 1, nil
	}
	return number, begun
}
