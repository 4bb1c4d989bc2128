package lsp

import (
	"context"
	"sync"
	"sync/atomic"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/session"
)

const viewMethod = "agentd/view"

// viewing is the session that a plugin last had a snapshot of.
type viewing struct {
	// sessionMu is held while a snapshot, or a patch from the store, is sent. So none from
	// the store can follow the snapshot with which a run here takes the session over.
	sessionMu     sync.Mutex
	session       atomic.Pointer[string] // written under sessionMu
	stopFollowing context.CancelFunc     // nil unless another process's run is being followed
}

// turnTo sends a snapshot. The caller holds sessionMu.
func (s *server) turnTo(snapshot present.Patch) {
	if s.viewing.stopFollowing != nil {
		s.viewing.stopFollowing()
		s.viewing.stopFollowing = nil
	}
	if !s.can.view {
		return
	}
	s.viewing.session.Store(&snapshot.Session)
	if snapshot.Session != "" {
		s.notify(viewMethod, snapshot)
	}
}

// turnAway notes that a plugin shows a new conversation, which has no session yet.
func (s *server) turnAway() {
	s.viewing.sessionMu.Lock()
	defer s.viewing.sessionMu.Unlock()
	s.turnTo(present.Patch{})
}

// shownSession returns the session that a plugin shows, or "".
func (s *server) shownSession() string {
	if id := s.viewing.session.Load(); id != nil {
		return *id
	}
	return ""
}

func (s *server) view(ctx context.Context, arg argument) (any, error) {
	info, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	return inSession(info.ID), s.sendView(info)
}

// refreshView sends a session anew that has changed outside any run, if the plugin shows it.
func (s *server) refreshView(id string) {
	if s.shownSession() == id {
		_ = s.showSession(id) // after an error the plugin keeps the picture that it has
	}
}

// showSession turns a plugin to a session.
func (s *server) showSession(id string) error {
	info, err := s.agent.Session(id)
	if err != nil {
		return err
	}
	return s.sendView(info)
}

// relaying returns the run of a session whose events are still to be passed on here, or nil.
func (s *server) relaying(id string) *run {
	return s.find(func(r *run) bool { return r.Session() == id && !r.told.Load() })
}

func (s *server) sendView(info session.Info) error {
	r := s.relaying(info.ID)
	if r != nil && r.ended() {
		<-r.passed // which takes a moment, and the store may have more by now, such as an apply
	} else if r != nil {
		r.viewMu.Lock()
		defer r.viewMu.Unlock()
		r.wanted = true
		if r.begun { // else its snapshot is about to come
			s.begin(r)
		}
		return nil
	}
	replay, err := s.agent.Replay(info)
	if err != nil {
		return err
	}
	view := present.New(info.ID)
	if err := replay.Into(view); err != nil {
		return err
	}
	view.Patch() // the snapshot has it all

	s.viewing.sessionMu.Lock()
	defer s.viewing.sessionMu.Unlock()
	if s.relaying(info.ID) != nil {
		return nil // a run has started meanwhile
	}
	s.turnTo(view.Snapshot())
	if replay.Running {
		ctx, stop := context.WithCancel(s.present)
		s.viewing.stopFollowing = stop
		s.beside(func() { s.followElsewhere(ctx, replay, view) })
	}
	return nil
}

// followElsewhere sends patches for as long as another process runs a session.
func (s *server) followElsewhere(ctx context.Context, replay *agent.Replay, view *present.Presenter) {
	for replay.Running && replay.Wait(ctx) == nil && replay.Into(view) == nil {
		patch := view.Patch()
		s.viewing.sessionMu.Lock()
		if ctx.Err() == nil && !patch.IsEmpty() {
			s.notify(viewMethod, patch)
		}
		s.viewing.sessionMu.Unlock()
	}
}
