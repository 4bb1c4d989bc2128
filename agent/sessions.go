package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentd/agent/session/store"
)

// A Session describes a stored conversation.
type Session struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Title     string    `json:"title"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`

	// State is the [Stop] of its last run, or "running", or "interrupted" if the
	// process died in mid-run.
	State  string  `json:"state"`
	Result *Result `json:"result,omitempty"` // of its last run, if that has ended
}

const runningState, interruptedState = "running", "interrupted"

// ErrNoSessions means that nothing has been run in the workspace.
var ErrNoSessions = errors.New("there is no session in this workspace yet")

// Sessions returns the sessions of the workspace, or of all workspaces, newest first.
func (a *Agent) Sessions(everywhere bool) ([]Session, error) {
	return a.findSessions(everywhere, "", -1)
}

// Session finds a session by its id or a unique start of it. "last" stands for
// the workspace's newest.
func (a *Agent) Session(id string) (Session, error) {
	prefix, limit := id, -1
	if id == "last" || id == "" {
		prefix, limit = "", 1
	}
	found, err := a.findSessions(prefix != "", prefix, limit)
	switch {
	case err != nil:
		return Session{}, err
	case len(found) == 0 && prefix == "":
		return Session{}, ErrNoSessions
	case len(found) == 0:
		return Session{}, fmt.Errorf("there is no session %q. `agentd sessions` lists them", id)
	case len(found) > 1 && prefix != "":
		return Session{}, fmt.Errorf("%d sessions start with %q. Give more of the id", len(found), id)
	}
	return found[0], nil
}

// ownSession is like Session, for one that is to be worked on.
func (a *Agent) ownSession(id string) (Session, error) {
	s, err := a.Session(id)
	if err == nil && !slices.Contains(a.options.Workspace.Folders(), s.Workspace) {
		err = fmt.Errorf("session %s belongs to %s. Work on it there", s.ID, s.Workspace)
	}
	return s, err
}

func (a *Agent) findSessions(everywhere bool, prefix string, limit int) ([]Session, error) {
	s, err := a.openStore()
	if err != nil {
		return nil, err
	}
	folders := a.options.Workspace.Folders()
	if everywhere {
		folders = []string{""}
	}
	all := []Session{}
	for _, folder := range folders {
		stored, err := s.Sessions(folder, prefix, limit)
		if err != nil {
			return nil, storeError{err}
		}
		for _, row := range stored {
			all = append(all, describeSession(s, row))
		}
	}
	slices.SortStableFunc(all, func(a, b Session) int { return b.Updated.Compare(a.Updated) })
	return all, nil
}

func describeSession(s *store.Store, row store.Session) Session {
	session := Session{
		ID: row.ID, Workspace: row.Workspace, Title: row.Title, State: interruptedState,
		Created: time.UnixMilli(row.Created), Updated: time.UnixMilli(row.Last.Time),
	}
	if row.Last.Kind == (Result{}).eventType() && json.Unmarshal(row.Last.Data, &session.Result) == nil {
		session.State = string(session.Result.Stop)
	} else if s.Running(row.ID) {
		session.State = runningState
	}
	return session
}
