// Package question owns the one question that a run may be waiting on. A question is an
// event, and every door answers it here, so the first answer wins in one place.
package question

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"agentd/agent/event"
	"agentd/agent/session"
)

// An Asker puts the questions of one run to its user.
type Asker struct {
	session  *session.Session
	attended atomic.Bool
	nonce    string // keeps an answer to an earlier run from fitting
	asked    int

	openMu sync.Mutex
	open   *pending
}

type pending struct {
	event.Question
	reply chan Reply
}

// A Reply is what the user made of a question.
type Reply struct {
	Choice string // empty if they dismissed it, or if there is nobody to ask
	Prefix string // with "Always Allow": the first words of the command, if they chose some
	Guided bool   // they have answered in words, which are in the inbox
}

// NewAsker returns an asker. Unless it is attended, no question is ever asked.
func NewAsker(s *session.Session, attended bool) *Asker {
	a := &Asker{session: s, nonce: session.NewID()}
	a.attended.Store(attended)
	return a
}

// Attended reports whether there is someone to ask.
func (a *Asker) Attended() bool { return a.attended.Load() }

// Attend has questions asked from now on. It is safe for concurrent use.
func (a *Asker) Attend() { a.attended.Store(true) }

// Ask records a question, and waits for its answer. Only the run's goroutine may call it.
//
// If ctx ends first, the error is that of ctx: to stop a run is not to say no.
func (a *Asker) Ask(ctx context.Context, q event.Question) (Reply, error) {
	if !a.Attended() {
		return Reply{}, nil
	}
	a.asked++
	q.ID = fmt.Sprintf("%s-%d", a.nonce, a.asked)
	q.Text = a.session.Redact(q.Text)
	q.Details = a.session.Redact(q.Details)
	open := &pending{Question: q, reply: make(chan Reply, 1)}
	a.setOpen(open)
	defer a.setOpen(nil)

	slog.Info("question", "session", a.session.ID, "id", q.ID, "kind", q.Kind)
	if err := a.session.Append(q); err != nil {
		return Reply{}, err
	}
	var reply Reply
	select {
	case reply = <-open.reply:
	case <-ctx.Done():
	}
	slog.Info("answer", "session", a.session.ID, "id", q.ID, "choice", reply.Choice)
	if err := a.session.Append(event.Answer{Question: q.ID, Choice: reply.Choice}); err != nil {
		return Reply{}, err
	}
	// The guidance is in the inbox, and takes the place of the call that was asked about.
	if reply.Choice == event.ChoiceGuide {
		reply.Guided = true
		reply.Choice = event.ChoiceSkip
		if q.Kind == event.ApprovalQuestion {
			reply.Choice = event.ChoiceDeny
		}
	}
	return reply, ctx.Err()
}

func (a *Asker) setOpen(open *pending) {
	a.openMu.Lock()
	defer a.openMu.Unlock()
	a.open = open
}

// Open returns the id of the question that waits for its answer, or "".
func (a *Asker) Open() string {
	a.openMu.Lock()
	defer a.openMu.Unlock()
	if a.open == nil {
		return ""
	}
	return a.open.ID
}

// settle closes a question with what decide makes of it, unless that is nil. An answer that comes too late is harmless.
func (a *Asker) settle(id string, decide func(event.Question) (*Reply, error)) error {
	a.openMu.Lock()
	defer a.openMu.Unlock()
	if a.open == nil || a.open.ID != id {
		return nil
	}
	reply, err := decide(a.open.Question)
	if reply != nil {
		a.open.reply <- *reply
		a.open = nil
	}
	return err
}

// Answer answers a question. An empty choice dismisses it, except that an approval stays
// open. The only error is for a choice that the question does not have.
func (a *Asker) Answer(id, choice string) error {
	return a.settle(id, func(q event.Question) (*Reply, error) {
		if choice == "" && q.Kind == event.ApprovalQuestion {
			return nil, nil
		}
		if choice != "" && !slices.Contains(q.Choices, choice) {
			return nil, fmt.Errorf("%q is not one of the choices: %s", choice, strings.Join(q.Choices, ", "))
		}
		return &Reply{Choice: choice}, nil
	})
}

// AllowPrefix answers an approval with "Always Allow" for the commands that start with some
// words. Those must be the first words of the command that it is about.
func (a *Asker) AllowPrefix(id, prefix string) error {
	prefix = strings.Join(strings.Fields(prefix), " ")
	return a.settle(id, func(q event.Question) (*Reply, error) {
		if q.Prefix == "" {
			return nil, errors.New("this question is not about a command that a prefix could allow")
		}
		if !slices.Contains(q.Prefixes, prefix) {
			return nil, fmt.Errorf("%q is not the first words of the command, such as %q", prefix, q.Prefix)
		}
		return &Reply{Choice: event.ChoiceAlways, Prefix: prefix}, nil
	})
}

// Guided closes a question that the user has answered in words, if it takes those.
func (a *Asker) Guided(id string) error {
	return a.settle(id, func(q event.Question) (*Reply, error) {
		if !q.TakesGuidance() {
			return nil, nil
		}
		return &Reply{Choice: event.ChoiceGuide}, nil
	})
}

// Told closes the model's own question, if that is open. Whatever message the user sends meanwhile is their answer.
func (a *Asker) Told() {
	_ = a.settle(a.Open(), func(q event.Question) (*Reply, error) {
		if q.Kind != event.Inquiry {
			return nil, nil
		}
		return &Reply{Choice: event.ChoiceGuide}, nil
	})
}
