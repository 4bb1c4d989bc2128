package chat

import (
	"slices"
	"time"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/slash"
	"agentd/internal/text"
	"agentd/terminal/styled"
)

// A followedSession is one whose events the conversation takes, from a run of this process or from the store.
// It is on the screen, or else in the background.
type followedSession struct {
	id     string
	view   *present.Presenter
	status present.Status
	totals present.Totals

	run     *agent.Run // nil unless it is this process's
	contest *contest   // nil unless the run is, or was, an attempt
	began   time.Time
	stopped bool // by the user

	thinkingSince time.Time // zero unless the model is
}

func newFollowedSession(id string, view *present.Presenter) *followedSession {
	view.Patch() // the past is no news
	snapshot := view.Snapshot()
	return &followedSession{id: id, view: view, status: *snapshot.Status, totals: *snapshot.Totals, began: time.Now()}
}

func (s *followedSession) isRunning() bool { return s.run != nil || s.status.State != present.Idle }

func (s *followedSession) stop() {
	if s.run != nil {
		s.run.Stop()
		s.stopped = true
	}
}

// A storedSession is one as it was read. Its replay is nil if it has had no run.
type storedSession struct {
	id     string
	view   *present.Presenter
	replay *agent.Replay
}

func loadSession(a *agent.Agent, id string) (storedSession, error) {
	if id == "" {
		return storedSession{view: present.New("")}, nil
	}
	info, err := a.Session(id)
	if err != nil {
		return storedSession{}, err
	}
	stored := storedSession{id: info.ID, view: present.New(info.ID)}
	if stored.replay, err = a.Replay(info); err != nil {
		return storedSession{}, err
	}
	return stored, stored.replay.Into(stored.view)
}

// show prints what is new of a stored session, and follows it if some process is running it.
func (m *model) show(stored storedSession) {
	if live := m.ownRunIn(stored.id); live != nil {
		m.adopt(live)
		return
	}
	m.adopt(newFollowedSession(stored.id, stored.view))
	m.noteProposal()
	if m.shown.isRunning() {
		m.followStore(stored)
	}
}

// adopt puts a session on the screen. A run of this process that was there goes on in the background.
func (m *model) adopt(s *followedSession) {
	if s == m.shown {
		return
	}
	if m.shown.run != nil {
		m.background = append(m.background, m.shown)
	}
	m.dropFromBackground(s.id)
	m.shown = s
	m.state.Session = s.id
	if skipped := m.transcript.adopt(s.view); skipped > 0 {
		m.say(styled.Faint, "… "+text.Count(skipped, "earlier row")+". For all: agentd show "+s.id)
	}
}

func (m *model) followStore(stored storedSession) {
	ctx := m.ctx
	m.beside(func() step {
		if stored.replay.Wait(ctx) != nil {
			return redraw
		}
		events, err := stored.replay.Next()
		running := stored.replay.Running && err == nil
		return func(m *model) {
			if m.shown.view != stored.view {
				return
			}
			if err != nil {
				m.complain(err)
			}
			m.take(m.shown, events)
			if running {
				m.followStore(stored)
				return
			}
			stored.view.Interrupt()
			m.takePatch(m.shown, stored.view.Patch())
			m.transcript.follow(stored.view)
			m.runEnded(m.shown)
		}
	})
}

// followRun takes the events of a run that has been started here until it ends, on the screen or not.
func (m *model) followRun(run *agent.Run) *followedSession {
	s := newFollowedSession(run.Session(), run.View())
	s.run = run
	events := make(chan event.Event, 1024)
	ctx := m.ctx
	go func() {
		defer close(events)
		for e := range run.Events() {
			select {
			case events <- e:
			case <-ctx.Done():
				return
			}
		}
	}()
	m.awaitEvents(s, events)
	return s
}

// awaitEvents takes all that are there at once, so that a fast model costs no more drawing than a slow one.
func (m *model) awaitEvents(s *followedSession, events <-chan event.Event) {
	m.beside(func() step {
		first, open := <-events
		if !open {
			return func(m *model) { m.runEnded(s) }
		}
		batch := []event.Event{first}
		for range len(events) {
			batch = append(batch, <-events)
		}
		return func(m *model) {
			m.take(s, batch)
			m.awaitEvents(s, events)
		}
	})
}

func (m *model) take(s *followedSession, events []event.Event) {
	for _, e := range events {
		if s == m.shown {
			m.followThought(e)
		}
		m.takePatch(s, s.view.Show(e))
	}
	if s == m.shown {
		m.transcript.follow(s.view)
	} else {
		s.thinkingSince = time.Time{} // it may have stopped thinking unseen
	}
}

func (m *model) takePatch(s *followedSession, patch present.Patch) {
	if patch.Status != nil {
		s.status = *patch.Status
	}
	if patch.Totals != nil {
		s.totals = *patch.Totals
	}
	alert, ok := present.AlertOf(patch, time.Since(s.began))
	switch {
	case !ok || s.run == nil: // the process that has the run calls its user back
	case !patch.Asked && s.contest != nil: // only the winner's end is news
		s.contest.endAlerts[s.id] = alert
	case patch.Asked && s != m.shown:
		alert.Body = text.Join(": ", text.Brief(s.status.Title, titleLength), alert.Body)
		m.notify(alert)
	default:
		m.notify(alert)
	}
}

// followThought leaves a line where the model has thought for long.
func (m *model) followThought(e event.Event) {
	const noticeable = 3 * time.Second
	switch e := e.(type) {
	case event.Step:
		m.transcript.wasReasoning = false
	case event.Revised:
		m.transcript.wasReasoning = e.Text == "" && e.Reasoning == nil
	case event.Reasoning:
		if m.shown.thinkingSince.IsZero() {
			m.shown.thinkingSince = time.Now()
		}
	case event.Text, event.Spending, event.Retry, event.Result:
		since := m.shown.thinkingSince
		m.shown.thinkingSince = time.Time{}
		if !since.IsZero() && time.Since(since) >= noticeable && !m.transcript.answer.isBegun() {
			m.scrollback.add(block{lines: []string{styled.Faint.Paint("∴ Thought for " + clock(time.Since(since)))}, brief: true})
		}
	}
}

func (m *model) runEnded(s *followedSession) {
	s.run = nil
	s.stopped = false
	if s != m.shown {
		if s.contest != nil {
			m.dropFromBackground(s.id)
		}
		return
	}
	m.outbox = slices.Concat(m.afterRun, m.outbox)
	m.afterRun = nil
	m.noteProposal()
}

// noteProposal has the next message revise a plan that waits to be started.
func (m *model) noteProposal() {
	if m.shown.status.Proposed {
		m.setKind(slash.Plan)
	}
}

// setKind switches what the next message starts, which may have another approval mode.
func (m *model) setKind(kind slash.Kind) {
	m.state.Kind = kind
	a, state := m.agent, m.state
	m.beside(func() step {
		setup, err := slash.Describe(a, state)
		return func(m *model) {
			if err == nil && m.state.Kind == state.Kind && m.state.Switches == state.Switches { // a run reports any error
				m.setup = setup
			}
		}
	})
}
