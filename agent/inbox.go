package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/agent/session/store"
)

// All that reaches a run from outside goes through its session's inbox in the store, so
// it can come from any process, and survives a crash. Each step begins by draining it.

// ErrNotRunning means that there is no run to steer or to stop.
var ErrNotRunning = errors.New("no run is going on")

// A steerRecord is what the user said in mid-run.
type steerRecord struct {
	Steering
	Context string `json:"context,omitempty"`
}

// Steer gives the model a message at its next step. Once that has succeeded, the run does
// not complete before the model has read it; if it stops first, the session keeps it.
func (r *Run) Steer(text string, context ...Focus) error {
	if len(context) > maxContext+1 { // the first may be what a request has as its focus
		return tooMuchContext(context)
	}
	message, err := steering(text, r.redact)
	if err != nil {
		return err
	}
	message.About, message.Context = r.describe(context)
	if err = postUrgent(r.store, r.id, message); err == nil {
		r.nudge()
	}
	return err
}

func steering(text string, redact func(string) string) (steerRecord, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return steerRecord{}, errors.New("the message is empty. Say what the agent should do differently")
	case len(text) > maxPrompt:
		return steerRecord{}, errors.New("the message is longer than 1 MiB. Put the material in a file, and name that")
	}
	return steerRecord{Steering: Steering{Text: redact(text)}}, nil
}

// Steer is like [Run.Steer], for the run of a session in any process. "" stands for the
// workspace's newest run that is going on.
func (a *Agent) Steer(session, text string) (Session, error) {
	s, sessions, err := a.running(session)
	if err != nil {
		return s, err
	}
	message, err := steering(text, func(text string) string { return a.Redact(s.Workspace, text) })
	if err != nil {
		return s, err
	}
	return s, postUrgent(sessions, s.ID, message)
}

// Stop asks the run of a session in any process to stop, and returns at once.
func (a *Agent) Stop(session string) (Session, error) {
	s, sessions, err := a.running(session)
	if err != nil {
		return s, err
	}
	return s, postUrgent(sessions, s.ID, stopMail{})
}

type stopMail struct{}

func (stopMail) eventType() string { return store.StopKind }

func (a *Agent) running(id string) (Session, *store.Store, error) {
	sessions, err := a.openStore()
	if err != nil {
		return Session{}, nil, err
	}
	if id != "" && id != "last" {
		s, err := a.Session(id)
		if err == nil && s.State != runningState {
			err = fmt.Errorf("%w in session %s", ErrNotRunning, s.ID)
		}
		return s, sessions, err
	}
	open, err := sessions.OpenInboxes()
	if err != nil {
		return Session{}, nil, storeError{err}
	}
	for _, id := range open {
		if s, err := a.ownSession(id); errors.Is(err, ErrStore) {
			return s, nil, err
		} else if err == nil && s.State == runningState {
			return s, sessions, nil
		}
	}
	return Session{}, nil, fmt.Errorf("%w in this workspace", ErrNotRunning)
}

// post leaves a record for the session's next step, whenever that is.
func post(s *store.Store, session string, r record) error {
	_, err := s.Post(session, encodeRecord(r), false)
	return err
}

func postUrgent(s *store.Store, session string, r record) error {
	switch taken, err := s.Post(session, encodeRecord(r), true); {
	case err != nil:
		return storeError{err}
	case !taken:
		return fmt.Errorf("%w in session %s", ErrNotRunning, session)
	}
	return nil
}

// drain moves the mail into the log.
func (r *Run) drain() error { return r.drainBetween(nil, nil) }

// drainBetween is like drain, and writes records before and after the mail, all or none.
func (r *Run) drainBetween(before, after []record) error {
	select {
	case <-r.steered:
	default:
	}
	mail, err := r.store.Mail(r.id)
	if slices.ContainsFunc(mail, isStop) {
		r.Stop()
		mail = slices.DeleteFunc(mail, isStop)
	}
	if err == nil && len(before)+len(mail)+len(after) == 0 {
		return nil
	}
	for i := range mail {
		mail[i].Data = []byte(r.redact(string(mail[i].Data))) // its sender may not know the key
	}
	records, err := decodeLog(r.id, mail, err)
	if err != nil {
		return err
	}
	if err := r.store.Append(r.id, slices.Concat(encodeLog(before), mail, encodeLog(after))...); err != nil {
		return err
	}
	r.absorb(slices.Concat(before, records, after))
	return nil
}

func isStop(mail store.Record) bool { return mail.Kind == store.StopKind }

// watchInbox looks for what cannot wait for the next step. It polls, since that works on
// every system and needs no watch, of which there may be none left.
func (r *Run) watchInbox(ctx context.Context) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		mail, _ := r.store.Mail(r.id)
		if slices.ContainsFunc(mail, isStop) {
			r.Stop()
		} else if slices.ContainsFunc(mail, func(m store.Record) bool { return m.Kind == (Steering{}).eventType() }) {
			r.nudge()
		}
	}
}

// nudge ends a wait of the model's, since the user has something to say.
func (r *Run) nudge() {
	select {
	case r.steered <- struct{}{}:
	default:
	}
}

// closeInbox is for the end of a run. Mail that came too late goes into the log, where the
// model finds it when the session is resumed.
func (r *Run) closeInbox() error {
	if _, err := r.store.CloseInbox(r.id, true); err != nil {
		return err
	}
	said := len(r.conversation.prompts)
	if err := r.drain(); err != nil || len(r.conversation.prompts) == said {
		return err
	}
	return r.record(Warning{"The run ended before the model read your last message. It gets it when the session is resumed."})
}
