package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"agentd/agent/session"
)

// Last stands for the workspace's newest session, wherever an id is wanted.
const Last = "last"

// ErrNoSessions means that nothing has been run in the workspace.
var ErrNoSessions = errors.New("there is no session in this workspace yet")

// Sessions returns the sessions of the workspace, or of all workspaces, newest first.
func (a *Agent) Sessions(everywhere bool) ([]session.Info, error) {
	return a.findSessions(everywhere, "", -1)
}

// Session finds a session by its id or a unique start of it.
func (a *Agent) Session(id string) (session.Info, error) {
	if id == Last || id == "" {
		return a.newestSession()
	}
	found, err := a.findSessions(true, id, -1)
	switch {
	case err != nil:
		return session.Info{}, err
	case len(found) == 0:
		return session.Info{}, fmt.Errorf("there is no session %q. `agentd sessions` lists them", id)
	case len(found) > 1:
		return session.Info{}, fmt.Errorf("%d sessions start with %q. Give more of the id", len(found), id)
	}
	return found[0], nil
}

func (a *Agent) newestSession() (session.Info, error) {
	found, err := a.findSessions(false, "", 1)
	if err != nil || len(found) == 0 {
		return session.Info{}, cmp.Or(err, ErrNoSessions)
	}
	return found[0], nil
}

// OwnSession is like Session, for one that is to be worked on.
func (a *Agent) OwnSession(id string) (session.Info, error) {
	info, err := a.Session(id)
	if err == nil && !slices.Contains(a.options.Workspace.Folders(), info.Workspace) {
		err = fmt.Errorf("session %s belongs to %s. Work on it there", info.ID, info.Workspace)
	}
	return info, err
}

func (a *Agent) findSessions(everywhere bool, prefix string, limit int) ([]session.Info, error) {
	store, err := a.openStore()
	if err != nil {
		return nil, err
	}
	folders := a.options.Workspace.Folders()
	if everywhere {
		folders = []string{""}
	}
	all := []session.Info{}
	for _, folder := range folders {
		found, err := store.List(folder, prefix, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b session.Info) int { return b.Updated.Compare(a.Updated) })
	return all, nil
}

// Unfinished returns the workspace's newest session, if its run was cut short by a crash
// or a closed editor. It makes no store where there is none.
func (a *Agent) Unfinished() (session.Info, bool) {
	if !session.Exists(a.env().StateDir()) {
		return session.Info{}, false
	}
	info, err := a.newestSession()
	return info, err == nil && (info.Crashed() || info.Result != nil && info.Result.Abandoned)
}

// Stats sums up sessions.
func (a *Agent) Stats(sessions ...session.Info) (session.Stats, error) {
	store, err := a.openStore()
	if err != nil {
		return session.Stats{}, err
	}
	return store.Stats(sessions...)
}

// Delete removes sessions for good, and returns those that it removed: see [session.Store.Delete].
func (a *Agent) Delete(sessions ...session.Info) ([]session.Info, error) {
	store, err := a.openStore()
	if err != nil {
		return nil, err
	}
	return store.Delete(sessions...)
}
