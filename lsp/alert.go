package lsp

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"agentd/agent/present"
	"agentd/internal/desktop"
)

// A presence is what is known of whether the user looks at an editor.
type presence int

const (
	unreported presence = iota // no plugin reports the focus, and the user has done nothing lately
	active                     // likewise, but they have
	focused
	away // another window has the focus, or the editor has gone
)

// quietTime is how long the user of an editor that reports no focus must have left a question
// open, or have done nothing when a run ends, to be called back.
const quietTime = 30 * time.Second

// An alerter calls the user back to one job: once for each question, and once at its end.
type alerter struct {
	began    time.Time
	presence func() presence
	raise    func(present.Alert)

	waitingMu sync.Mutex        // no other lock is taken under it
	waiting   *present.Question // is open, and has had no alert
	overdue   *time.Timer
}

func (j *job) newAlerter() *alerter {
	return &alerter{began: time.Now(), presence: func() presence { return j.home.host.Load().presence() }, raise: j.raise}
}

// see takes in each patch of the job's view, and returns it.
func (a *alerter) see(patch present.Patch) present.Patch {
	switch {
	case patch.Asked:
		a.await(patch.Status.Question)
		a.alertIf(away)
	case patch.Status != nil && patch.Status.Question == nil:
		a.await(nil)
		alert, isDue := present.AlertOf(patch, time.Since(a.began))
		if isDue && slices.Contains([]presence{away, unreported}, a.presence()) {
			a.raise(alert)
		}
	}
	return patch
}

func (a *alerter) await(q *present.Question) {
	a.waitingMu.Lock()
	defer a.waitingMu.Unlock()
	if a.overdue != nil {
		a.overdue.Stop()
	}
	a.waiting = q
	if q != nil {
		// Whoever types on for so long has overlooked it.
		a.overdue = time.AfterFunc(quietTime, func() { a.alertIf(unreported, active) })
	}
}

// alertIf raises the alert for a question that waits, if the user's presence is one of some.
func (a *alerter) alertIf(due ...presence) {
	if !slices.Contains(due, a.presence()) {
		return
	}
	a.waitingMu.Lock()
	q := a.waiting
	a.waiting = nil
	a.waitingMu.Unlock()
	if q != nil {
		a.raise(present.AlertOfQuestion(q))
	}
}

func (j *job) raise(alert present.Alert) {
	settings, err := j.home.settings(j.Folder())
	if err != nil || !settings.Notifications || j.home.lasting.Err() != nil {
		return
	}
	host := j.home.host.Load()
	err = desktop.Notify(host.options.Env, alert.Title, alert.Body, slices.Concat(host.ws.Folders(), j.home.ws.Folders())...)
	if err != nil && !errors.Is(err, desktop.ErrNoDesktop) {
		slog.Warn("cannot raise a notification", "error", err)
	}
}

func (s *server) presence() presence {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	switch {
	case s.closing:
		return away
	case s.user.reported != unreported:
		return s.user.reported
	case time.Since(s.user.activeAt) < quietTime, time.Since(s.user.answeredAt) < quietTime:
		return active
	}
	return unreported
}

// reportFocus is agentd.focus.
func (s *server) reportFocus(_ context.Context, arg argument) (any, error) {
	if arg.Focused == nil {
		return nil, errors.New("agentd.focus needs focused: true or false")
	}
	s.stateMu.Lock()
	s.user.reported = away
	if *arg.Focused {
		s.user.reported = focused
	}
	s.stateMu.Unlock()
	s.alertOfQuestions()
	return nil, nil
}

// alertOfQuestions is for when the user may have left some open.
func (s *server) alertOfQuestions() {
	s.stateMu.Lock()
	runs := slices.Clone(s.runs)
	s.stateMu.Unlock()
	for _, r := range runs {
		r.alerter.alertIf(away)
	}
}
