package agent

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync/atomic"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/question"
	"agentd/agent/session"
)

// A Run is a door's handle on the agent working in a session. Its methods are safe for concurrent use.
type Run struct {
	id     string
	store  *session.Store
	view   *present.Presenter
	events *queue
	asker  *question.Asker
	cancel context.CancelCauseFunc
	live   atomic.Pointer[launch] // nil once the session has been let go

	folder     string
	autonomous bool
	stopping   <-chan struct{} // closed once it is stopped, or has no work left

	done   chan struct{}
	result event.Result // set before done is closed
}

func newRun(id string, store *session.Store, view *present.Presenter) *Run {
	return &Run{id: id, store: store, view: view, events: newQueue(), done: make(chan struct{})}
}

// Session returns the id of the run's session.
func (r *Run) Session() string { return r.id }

// Folder returns the workspace folder that the run works in.
func (r *Run) Folder() string { return r.folder }

// Events yields the run's events, the last of which is its [event.Result]. It can be used once.
func (r *Run) Events() iter.Seq[event.Event] { return r.events.all() }

// View returns the presenter of the run's session, which has had all that came before the
// run. It is for the reader of [Run.Events] to show it those.
func (r *Run) View() *present.Presenter { return r.view }

// Stop cancels the run, and returns at once.
func (r *Run) Stop() { r.cancel(nil) }

// Ending reports whether the run will ask the model nothing more.
func (r *Run) Ending() bool {
	select {
	case <-r.stopping:
		return true
	default:
		return false
	}
}

// Done is closed when the run has ended.
func (r *Run) Done() <-chan struct{} { return r.done }

// Result returns how the run ended, or nil if it has not.
func (r *Run) Result() *event.Result {
	select {
	case <-r.done:
		return &r.result
	default:
		return nil
	}
}

// OpenQuestion returns the id of the question that the run waits on, or "".
func (r *Run) OpenQuestion() string { return r.asker.Open() }

func (r *Run) finish(result event.Result) {
	r.result = result
	close(r.done)
	r.events.add(result)
}

// Answer answers a question. The first answer wins, and a late one is harmless. An empty
// choice dismisses the question, except that an approval stays open.
func (r *Run) Answer(question, choice string) error { return r.asker.Answer(question, choice) }

// AllowPrefix answers an approval with "Always Allow" for the commands that start with some words.
func (r *Run) AllowPrefix(question, prefix string) error {
	return r.asker.AllowPrefix(question, prefix)
}

// Guide answers a question in words, which the model gets in place of the call that was
// asked about. At a limit the question stays open.
func (r *Run) Guide(question, words string, foci ...Focus) error {
	if err := r.Steer(words, foci...); err != nil {
		return err
	}
	return r.asker.Guided(question)
}

// Steer gives the model a message at its next step. Once that has succeeded, the run does
// not complete before the model has read it; if it stops first, the session keeps it.
func (r *Run) Steer(words string, foci ...Focus) error {
	if len(foci) > maxContext+1 { // the first may be what a request has as its focus
		return tooMuchContext(foci)
	}
	if strings.TrimSpace(words) == "" && countImages(foci) > 0 {
		words = wordsForImages
	}
	words, err := checkSteering(words)
	if err != nil {
		return err
	}
	foci, err = takeIn(foci)
	if err != nil {
		return err
	}
	l := r.live.Load()
	if l == nil {
		return fmt.Errorf("%w in session %s", session.ErrNotRunning, r.id)
	}
	var mail session.Steering
	mail.Text = l.session.Redact(words)
	mail.About, mail.Attached = l.attach(foci)
	if err := r.store.Deliver(r.id, mail); err != nil {
		return err
	}
	for _, warning := range l.warningsAbout(foci) {
		_ = r.store.Leave(r.id, event.Warning{Text: warning}) // the message has been delivered, which is what counts
	}
	l.peek()
	return nil
}

// Withdraw takes back the user's messages that the model has yet to read, and returns them. One with attachments stays.
func (r *Run) Withdraw() []string {
	l := r.live.Load()
	if l == nil {
		return nil
	}
	return l.session.Withdraw()
}

// Tell gives the model a message of agentd's own at its next step. Unlike the user's words,
// it does not start the guard again.
func (r *Run) Tell(words string) error { return r.store.Post(r.id, event.Notice{Text: words}) }

func checkSteering(words string) (string, error) {
	words = strings.TrimSpace(words)
	switch {
	case words == "":
		return "", errors.New("the message is empty. Say what the agent should do differently")
	case len(words) > maxPrompt:
		return "", errors.New("the message is longer than 1 MiB. Put the material in a file, and name that")
	}
	return words, nil
}
