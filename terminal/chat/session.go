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

// A shownSession is the one on the screen. Its events come from a run of this process, or from the store.
type shownSession struct {
	view   *present.Presenter
	status present.Status
	totals present.Totals

	run     *agent.Run // nil unless it is this process's
	began   time.Time
	stopped bool // by the user

	thinkingSince time.Time // zero unless the model is
}

func (s *shownSession) isRunning() bool { return s.run != nil || s.status.State != present.Idle }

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

// show prints what is new of a stored session, and follows it if another process is running it.
func (m *model) show(stored storedSession) {
	m.state.Session = stored.id
	m.adopt(stored.view)
	m.noteProposal()
	if m.shown.isRunning() {
		m.followStore(stored)
	}
}

func (m *model) adopt(view *present.Presenter) {
	view.Patch() // the past is no news
	snapshot := view.Snapshot()
	m.shown = shownSession{view: view, status: *snapshot.Status, totals: *snapshot.Totals, began: time.Now()}
	if skipped := m.transcript.adopt(view); skipped > 0 {
		m.say(styled.Faint, "… "+text.Count(skipped, "earlier row")+". For all: agentd show "+m.state.Session)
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
			m.take(events)
			if running {
				m.followStore(stored)
				return
			}
			stored.view.Interrupt()
			m.takePatch(stored.view.Patch())
			m.transcript.follow(stored.view)
			m.runEnded()
		}
	})
}

// followRun shows a run that has been started here.
func (m *model) followRun(run *agent.Run) {
	m.state.Session = run.Session()
	m.adopt(run.View())
	m.shown.run = run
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
	m.awaitEvents(events)
}

// awaitEvents takes all that are there at once, so that a fast model costs no more drawing than a slow one.
func (m *model) awaitEvents(events <-chan event.Event) {
	m.beside(func() step {
		first, open := <-events
		if !open {
			return (*model).runEnded
		}
		batch := []event.Event{first}
		for range len(events) {
			batch = append(batch, <-events)
		}
		return func(m *model) {
			m.take(batch)
			m.awaitEvents(events)
		}
	})
}

func (m *model) take(events []event.Event) {
	for _, e := range events {
		m.followThought(e)
		m.takePatch(m.shown.view.Show(e))
	}
	m.transcript.follow(m.shown.view)
}

func (m *model) takePatch(patch present.Patch) {
	if patch.Status != nil {
		m.shown.status = *patch.Status
	}
	if patch.Totals != nil {
		m.shown.totals = *patch.Totals
	}
	// The process that has the run calls its user back.
	if alert, ok := present.AlertOf(patch, time.Since(m.shown.began)); ok && m.shown.run != nil {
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

func (m *model) runEnded() {
	m.shown.run = nil
	m.shown.stopped = false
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
