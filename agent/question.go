package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"agentd/internal/text"
)

// A Question is an event that the run waits on, until [Run.Answer] is called.
type Question struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind"` // approval, recovery, stuck or limit
	Text    string   `json:"text"`
	Details string   `json:"details,omitempty"` // a diff, a command or the last errors
	Choices []string `json:"choices"`
	Diff    bool     `json:"diff,omitempty"` // the details are a unified diff
	Edit    *Edit    `json:"-"`              // the same, if it is of one file

	// Prefix is set if "Always Allow" can remember a start of the command that the user
	// chooses: see [Run.AllowPrefix]. It is the one to suggest.
	Prefix   string `json:"prefix,omitempty"`
	prefixes []string

	// The code that it is about, as far as that is known: an absolute path, and a line from 1.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// The kinds of question, and their choices. Plugins and scripts know these words.
const (
	approvalQuestion = "approval"
	recoveryQuestion = "recovery"
	stuckQuestion    = "stuck"
	limitQuestion    = "limit"

	choiceAllow      = "Allow"
	choiceAlways     = "Always Allow"
	choiceEverywhere = "Always Allow Everywhere"
	choiceDeny       = "Deny"
	choiceReset      = "Reset All & Retry"
	choiceContinue   = "Continue"
	choiceRewind     = "Rewind"
	choiceSkip       = "Skip This Step"
	choiceSave       = "Save & Exit"
	choiceGuide      = "Give Guidance…" // a door adds it, if it can ask for text
)

type pending struct {
	Question
	reply chan reply
}

// A reply is what the user made of a question.
type reply struct{ choice, prefix string }

// Answer answers a question. The first answer wins, and a late one is harmless.
// An empty choice dismisses the question, except that an approval stays open. The
// only error is for a choice that the question does not have.
func (r *Run) Answer(question, choice string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch q := r.waiting; {
	case q == nil || q.ID != question, choice == "" && q.Kind == approvalQuestion:
	case choice != "" && !slices.Contains(q.Choices, choice):
		return fmt.Errorf("%q is not one of the choices: %s", choice, strings.Join(q.Choices, ", "))
	default:
		r.waiting = nil
		q.reply <- reply{choice: choice}
	}
	return nil
}

// AllowPrefix answers an approval with "Always Allow" for the commands that start with some
// words. Those must be the first words of the command that it is about.
func (r *Run) AllowPrefix(question, prefix string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	q := r.waiting
	if q == nil || q.ID != question {
		return nil
	}
	if q.Prefix == "" {
		return errors.New("this question is not about a command that a prefix could allow")
	}
	prefix = strings.Join(strings.Fields(prefix), " ")
	if !slices.Contains(q.prefixes, prefix) {
		return fmt.Errorf("%q is not the first words of the command, such as %q", prefix, q.Prefix)
	}
	r.waiting = nil
	q.reply <- reply{choiceAlways, prefix}
	return nil
}

// Guide answers a question in words, which the model gets in place of the call that was
// asked about. At a limit the question stays open, since only "Continue" grants more.
func (r *Run) Guide(question, text string) error {
	if err := r.Steer(text); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if q := r.waiting; q != nil && q.ID == question && q.Kind != limitQuestion {
		r.waiting = nil
		q.reply <- reply{choice: choiceGuide}
	}
	return nil
}

// ask returns the user's choice, or "" if there is nobody to ask or they dismissed it.
// The question is about a job, or about the run if that is nil.
func (r *Run) ask(ctx context.Context, about *job, q Question) (string, error) {
	answer, err := r.askAbout(ctx, about, q)
	return answer.choice, err
}

// askAbout is like ask, and returns the whole reply.
func (r *Run) askAbout(ctx context.Context, about *job, q Question) (reply, error) {
	if !r.attended {
		return reply{}, nil
	}
	if about != nil && about.call.Path != "" {
		if q.Path = r.env.Files.Path(about.call.Path); q.Diff {
			q.Line, q.Edit = text.FirstChange(q.Details), r.edit(about)
		}
	}
	// The run's own random name keeps an answer to an earlier run from fitting.
	r.questions++
	q.ID, q.Text, q.Details = fmt.Sprintf("%s-%d", r.nonce, r.questions), r.redact(q.Text), r.redact(q.Details)
	p := &pending{q, make(chan reply, 1)}
	r.setWaiting(p)
	defer r.setWaiting(nil)
	slog.Info("question", "session", r.id, "id", q.ID, "kind", q.Kind)
	if err := r.record(q); err != nil {
		return reply{}, err
	}
	var answer reply
	select {
	case answer = <-p.reply:
	case <-ctx.Done():
	}
	slog.Info("answer", "session", r.id, "id", q.ID, "choice", answer.choice)
	if err := r.record(Answer{q.ID, answer.choice}); err != nil {
		return reply{}, err
	}
	if answer.choice == choiceGuide {
		answer.choice = choiceSkip
		if q.Kind == approvalQuestion {
			answer.choice = choiceDeny
		}
	}
	return answer, ctx.Err()
}

func (r *Run) setWaiting(p *pending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = p
}

// askToGoOn returns nil if the user grants more at a limit, else why the run ends.
// An autonomous run was given its limits beforehand.
func (r *Run) askToGoOn(ctx context.Context, reached *ending, more string) error {
	if r.pilot != nil {
		return reached
	}
	choice, err := r.ask(ctx, nil, Question{
		Kind:    limitQuestion,
		Text:    fmt.Sprintf("Continue with %s? The agent has paused: %s.", more, reached.detail),
		Choices: []string{choiceContinue, choiceSave},
	})
	switch {
	case err != nil || choice == choiceContinue:
		return err
	case choice == choiceSave:
		return errSaved
	}
	return reached
}
