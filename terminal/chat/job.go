package chat

import (
	"context"
	"slices"
	"strings"
	"time"

	"agentd/internal/text"
)

// A job is the work for one thing that the user has entered. There is one at a time, so that
// each finds the session as the one before has left it.
type job struct {
	doing  string
	began  time.Time
	cancel context.CancelFunc
	output *shellOutput // nil unless it is a command of the user's

	// inFront says that it has nothing to do with a run that is on the screen, so it is what the user sees and stops.
	inFront bool
}

// begin starts a job. Its work must not touch the model, and its ctx ends after the step that it
// returns. So that step can tell whether the user has stopped the job, however late.
func (m *model) begin(doing string, work func(context.Context) step) {
	ctx, cancel := context.WithCancel(m.ctx)
	m.job = &job{doing: doing, began: time.Now(), cancel: cancel}
	m.beside(func() step {
		then := work(ctx)
		return func(m *model) {
			defer cancel()
			m.job = nil
			then(m)
		}
	})
}

// stop ends the job, or else the run, and reports whether there was one. What was waiting
// for that to end goes back into the box.
func (m *model) stop() bool {
	switch attempts := m.shownContest(); {
	case m.job != nil && (m.job.inFront || !m.shown.isRunning()):
		m.job.cancel()
	case attempts != nil && !attempts.stopped:
		m.withdrawQueued()
		attempts.stop()
		return true
	case m.shown.run != nil:
		m.withdrawQueued() // first, or the end of the run would put them in the conversation
		m.shown.stop()
		return true
	default:
		return false
	}
	m.withdrawQueued()
	return true
}

// withdrawQueued puts the messages that the model has yet to read back in the box, and reports whether there were any.
func (m *model) withdrawQueued() bool {
	var steering []string
	if m.shown.run != nil {
		for _, message := range m.shown.run.Withdraw() {
			steering = append(steering, m.asMessage(message))
		}
	}
	queued := slices.Concat(steering, m.afterRun, m.outbox)
	m.giveBack(strings.Join(queued, "\n"))
	m.afterRun = nil
	m.outbox = nil
	return len(queued) > 0
}

// stopElsewhere ends the run of another process.
func (m *model) stopElsewhere() {
	a, id := m.agent, m.state.Session
	m.beside(func() step {
		if _, err := a.Stop(id); err != nil {
			return func(m *model) { m.complain(err) }
		}
		return redraw
	})
}

// giveBack puts what was not sent before whatever has been typed since.
func (m *model) giveBack(typed string) {
	if typed != "" {
		m.input.Set(text.Join("\n", typed, m.input.Text()))
		m.completion.dismissed = m.input.Text()
	}
}

// giveBackWaiting is for leaving a session. What waited for the end of its run must not go to another.
func (m *model) giveBackWaiting() {
	m.giveBack(strings.Join(m.afterRun, "\n"))
	m.afterRun = nil
}

// leave ends the conversation, once what is going on here has stopped.
func (m *model) leave() {
	m.leaving = true
	m.outbox = nil
	m.afterRun = nil
	if m.job != nil {
		m.job.cancel()
	}
	for _, attempts := range m.contests {
		attempts.stop()
	}
	m.shown.stop()
	for _, s := range m.background {
		s.stop()
	}
}
