package agent

import (
	"maps"
	"slices"
	"sync"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/session"
)

// A roster follows the sessions that are in the list of runs, so that each of their records is read only once.
type roster struct {
	followedMu sync.Mutex
	followed   map[string]followed // by id
}

type followed struct {
	replay *Replay
	view   *present.Presenter
}

// Runs lists the workspace's sessions that are running in any process, or whose copy has not been
// applied. The newest comes first.
func (a *Agent) Runs() ([]present.Summary, error) {
	runs := []present.Summary{}
	if !session.Exists(a.env().StateDir()) {
		return runs, nil
	}
	listed, err := a.sessionsAtWork()
	if err != nil {
		return nil, err
	}
	a.roster.followedMu.Lock()
	defer a.roster.followedMu.Unlock()
	maps.DeleteFunc(a.roster.followed, func(id string, _ followed) bool {
		return !slices.ContainsFunc(listed, func(info session.Info) bool { return info.ID == id })
	})
	for _, info := range listed {
		summary, err := a.summarise(info)
		if err != nil {
			return nil, err
		}
		runs = append(runs, summary)
	}
	return runs, nil
}

// sessionsAtWork returns those of [Agent.Runs]. They are in the order in which they began, so that none moves as it works.
func (a *Agent) sessionsAtWork() ([]session.Info, error) {
	store, err := a.openStore()
	if err != nil {
		return nil, err
	}
	var listed []session.Info
	for _, id := range store.RunningOrIsolated() {
		found, err := store.List("", id, 1)
		if err != nil {
			return nil, err
		}
		for _, info := range found {
			isOpen := info.IsRunning() || event.HoldsWork(info.Copy)
			if isOpen && slices.Contains(a.options.Workspace.Folders(), info.Workspace) {
				listed = append(listed, info)
			}
		}
	}
	slices.SortStableFunc(listed, func(a, b session.Info) int { return b.Created.Compare(a.Created) })
	return listed, nil
}

// summarise is called with followedMu held.
func (a *Agent) summarise(info session.Info) (present.Summary, error) {
	f, isFollowed := a.roster.followed[info.ID]
	if !isFollowed {
		replay, err := a.Replay(info)
		if err != nil {
			return present.Summary{}, err
		}
		f = followed{replay: replay, view: present.New(info.ID)}
		a.roster.followed[info.ID] = f
	}
	if err := f.replay.Into(f.view); err != nil {
		return present.Summary{}, err
	}
	f.view.Patch() // which would otherwise pile up
	summary := f.view.Summary()
	if slices.ContainsFunc(a.Running(), func(r *Run) bool { return r.id == info.ID }) {
		summary.Elsewhere = false
	}
	return summary, nil
}
