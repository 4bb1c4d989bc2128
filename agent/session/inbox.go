package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
	"agentd/internal/text"
)

// All that reaches a run from outside goes through its session's inbox in the store, so it
// can come from any process, and survives a crash. Each step begins by draining it.

// ErrNotRunning means that there is no run to steer or to stop.
var ErrNotRunning = errors.New("no run is going on")

// StopRequest is mail that asks a run to stop. It never enters the log.
type StopRequest struct{}

func (StopRequest) Type() string { return store.StopKind }

// Deliver sends mail to a session's run. Once that has succeeded, the run does not complete
// before it has read the mail; if it stops first, the session keeps it.
func (s *Store) Deliver(id string, mail Record) error {
	if err := keepImages(s.db, id, mail); err != nil {
		return err
	}
	taken, err := s.db.Post(id, encode(mail)[0], true)
	if err != nil {
		return storeError{err}
	}
	if !taken {
		return fmt.Errorf("%w in session %s", ErrNotRunning, id)
	}
	return nil
}

// Leave leaves mail for the session's next step, whenever that is.
func (s *Store) Leave(id string, mail Record) error {
	_, err := s.db.Post(id, encode(mail)[0], false)
	return asStoreError(err)
}

// Post delivers mail if a run is going on, and else leaves it.
func (s *Store) Post(id string, mail Record) error {
	if s.Deliver(id, mail) == nil {
		return nil
	}
	return s.Leave(id, mail)
}

// TakingMail returns the sessions that take mail, or did when their process died. The one
// whose run began last is first.
func (s *Store) TakingMail() ([]string, error) {
	ids, err := s.db.OpenInboxes()
	return ids, asStoreError(err)
}

// Queued returns the user's messages that wait in a session's inbox.
func (s *Store) Queued(id string) ([]string, error) {
	mail, err := s.db.Mail(id)
	return steeringIn(mail), asStoreError(err)
}

// steeringIn returns the user's messages, each with the names of its images.
func steeringIn(mail []store.Record) []string {
	texts := []string{}
	for _, item := range mail {
		var said Steering
		if item.Kind != said.Type() || json.Unmarshal(item.Data, &said) != nil {
			continue
		}
		var names []string
		for _, image := range imagesOf(said) {
			names = append(names, "[image: "+image.Name+"]")
		}
		texts = append(texts, text.Join(" ", said.Text, strings.Join(names, " ")))
	}
	return texts
}

func isStop(mail store.Record) bool { return mail.Kind == store.StopKind }

// Peek looks at the inbox, and tells the listener if the user's waiting messages have changed.
// It reports whether the run is asked to stop. It is safe for concurrent use.
func (s *Session) Peek() (stop bool) {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	mail, _ := s.db.Mail(s.ID) // the next drain meets the same error, and reports it
	s.showQueue(steeringIn(s.redacted(mail)))
	if len(s.queued) > 0 {
		select {
		case s.steered <- struct{}{}:
		default:
		}
	}
	return slices.ContainsFunc(mail, isStop)
}

// Withdraw takes those of the user's messages out of the inbox that are only words, and returns them.
// It is safe for concurrent use.
func (s *Session) Withdraw() (texts []string) {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	mail, _ := s.db.Mail(s.ID) // what cannot be withdrawn stays queued, and is shown so
	mail = slices.DeleteFunc(s.redacted(mail), func(item store.Record) bool {
		var said Steering
		if item.Kind != said.Type() || json.Unmarshal(item.Data, &said) != nil || len(said.Attached) > 0 || s.db.Withdraw(item.ID) != nil {
			return false
		}
		texts = append(texts, said.Text)
		return true
	})
	s.showQueue(steeringIn(mail))
	return texts
}

// HasSteering reports whether a message of the user's waits for the model.
func (s *Session) HasSteering() bool {
	if s.db == nil {
		return false
	}
	mail, _ := s.db.Mail(s.ID) // the next drain meets the same error, and reports it
	return len(steeringIn(mail)) > 0
}

// Steered yields when Peek has found a message of the user's, so that a wait of the model's can end early.
func (s *Session) Steered() <-chan struct{} { return s.steered }

func (s *Session) showQueue(texts []string) {
	if !slices.Equal(texts, s.queued) {
		s.queued = texts
		s.Emit(event.Queued{Texts: texts})
	}
}

// redacted hides the secrets in mail, whose sender may not know them all.
func (s *Session) redacted(mail []store.Record) []store.Record {
	for i := range mail {
		mail[i].Data = []byte(s.redact(string(mail[i].Data)))
	}
	return mail
}

// Open lets mail in for a run, and writes the run's first records around the mail that an
// earlier run has left unread, all or none.
func (s *Session) Open(before, after []Record) error {
	if err := s.db.OpenInbox(s.ID); err != nil {
		return storeError{err}
	}
	if err := keepImages(s.db, s.ID, after...); err != nil {
		return err
	}
	_, err := s.drainBetween(before, after)
	return err
}

// ReopenInbox lets mail in again, for a run that has closed its inbox and does not end yet.
func (s *Session) ReopenInbox() error { return asStoreError(s.db.OpenInbox(s.ID)) }

// Drain moves the mail into the log. It reports whether the run is asked to stop.
func (s *Session) Drain() (stop bool, err error) {
	if s.db == nil {
		return false, nil
	}
	return s.drainBetween(nil, nil)
}

func (s *Session) drainBetween(before, after []Record) (stop bool, err error) {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	select {
	case <-s.steered:
	default:
	}
	mail, err := s.db.Mail(s.ID)
	if err != nil {
		return false, storeError{err}
	}
	stop = slices.ContainsFunc(mail, isStop)
	mail = s.redacted(slices.DeleteFunc(mail, isStop))
	if len(before)+len(mail)+len(after) == 0 {
		return stop, nil
	}
	records, err := decode(s.ID, mail)
	if err != nil {
		return stop, err
	}
	if err := s.db.Append(s.ID, slices.Concat(encode(before...), mail, encode(after...))...); err != nil {
		return stop, storeError{err}
	}
	s.showQueue([]string{})
	s.absorb(slices.Concat(before, records, after))
	return stop, s.settleImages()
}

// CloseInbox lets no more mail be delivered, unless some is waiting and force is not set. It
// reports whether it did. So a message is either seen by the run, or refused to its sender.
func (s *Session) CloseInbox(force bool) (bool, error) {
	if s.db == nil {
		return true, nil
	}
	closed, err := s.db.CloseInbox(s.ID, force)
	return closed, asStoreError(err)
}
