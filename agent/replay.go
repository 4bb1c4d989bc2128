package agent

import (
	"context"
	"slices"
	"time"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/session"
)

// A Replay tells the events of a stored session, which any process may be running. What the
// model says comes a step at a time.
type Replay struct {
	id     string
	store  *session.Store
	reader *session.Reader
	queued []string

	// Running says whether some process held the session when Next last looked.
	Running bool
}

// Replay returns the replay of a session, at its start.
func (a *Agent) Replay(info session.Info) (*Replay, error) {
	store, err := a.openStore()
	if err != nil {
		return nil, err
	}
	return &Replay{id: info.ID, store: store, reader: store.Reader(info.ID)}, nil
}

// Next returns the events that have been stored since the last call.
func (r *Replay) Next() ([]event.Event, error) {
	r.Running = r.store.IsRunning(r.id) // first, so that the last records are not missed
	events, err := r.reader.Next()
	if err != nil {
		return nil, err
	}
	queued, err := r.store.Queued(r.id)
	if !slices.Equal(queued, r.queued) {
		r.queued = queued
		events = append(events, event.Queued{Texts: queued})
	}
	return events, err
}

// Wait lets a moment pass in which a run may write more.
func (r *Replay) Wait(ctx context.Context) error {
	select {
	case <-time.After(100 * time.Millisecond):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Into gives a presenter the events that have been stored since the last call. A run that
// no process holds and that has no result, it shows as cut short.
func (r *Replay) Into(view *present.Presenter) error {
	events, err := r.Next()
	if err != nil {
		return err
	}
	for _, e := range events {
		view.Apply(e)
	}
	view.Elsewhere = r.Running
	if !r.Running {
		view.Interrupt()
	}
	return nil
}

// View returns a stored session as it is shown now.
func (a *Agent) View(info session.Info) (*present.Presenter, error) {
	replay, err := a.Replay(info)
	if err != nil {
		return nil, err
	}
	view := present.New(info.ID)
	return view, replay.Into(view)
}

// Events returns those of a stored session, as `agentd show --json` prints them.
func (a *Agent) Events(info session.Info) ([]event.Event, error) {
	replay, err := a.Replay(info)
	if err != nil {
		return nil, err
	}
	events, err := replay.Next()
	return slices.DeleteFunc(events, IsLiveOnly), err
}

// IsLiveOnly reports whether an event is one that scripts are not given in a replay.
func IsLiveOnly(e event.Event) bool {
	_, isSpending := e.(event.Spending)
	return isSpending
}
