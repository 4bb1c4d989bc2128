package run

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/agent/session"
	"agentd/internal/secret"
)

// A stream passes a step on to the door as it comes, without secrets, and sees to it that the
// door is left with the text and the reasoning that the log keeps.
type stream struct {
	run     *Run
	said    strand
	thought strand
	reason  string // for the present wait
	spoke   bool   // text has come since the last reasoning
}

// A strand is the text or the reasoning of a step.
type strand struct {
	filter *secret.Filter
	shown  strings.Builder
}

func (r *Run) newStream() *stream {
	s := &stream{run: r}
	s.restart()
	return s
}

// restart forgets what has been shown.
func (s *stream) restart() {
	secrets := s.run.calls.Env.Secrets
	s.said = strand{filter: secrets.Filter()}
	s.thought = strand{filter: secrets.Filter()}
	s.spoke = false
}

func (s *stream) observer() provider.Observer {
	return provider.Observer{
		Text:      func(piece string) { s.say(s.said.filter.Next(piece)) },
		Reasoning: func(piece string) { s.think(s.thought.filter.Next(piece)) },
		Void:      s.void,
		Retry:     s.retry,
		Countdown: s.countDown,
		Situation: s.run.situation(),
	}
}

func (s *stream) say(piece string) {
	if piece != "" {
		s.spoke = true
		s.said.shown.WriteString(piece)
		s.run.session.Emit(event.Text{Text: piece})
	}
}

func (s *stream) think(piece string) {
	if piece == "" {
		return
	}
	if s.spoke && runTogether(s.thought.shown.String(), piece) {
		piece = "\n\n" + piece
	}
	s.spoke = false
	s.thought.shown.WriteString(piece)
	s.run.session.Emit(event.Reasoning{Text: piece})
}

// runTogether reports whether a thought has ended its sentence, and the next would follow with no space.
func runTogether(thought, next string) bool {
	last, _ := utf8.DecodeLastRuneInString(thought)
	first, _ := utf8.DecodeRuneInString(next)
	return unicode.Is(unicode.Sentence_Terminal, last) && !unicode.IsSpace(first)
}

// void takes back all that has been shown.
func (s *stream) void() {
	switch {
	case s.thought.shown.Len() > 0:
		s.run.session.Emit(event.Revised{Reasoning: new("")})
	case strings.TrimSpace(s.said.shown.String()) != "":
		s.run.session.Emit(event.Revised{})
	}
	s.restart()
}

func (s *stream) retry(reason string, wait time.Duration) {
	s.record(s.retryEvent(reason, wait))
}

// retryEvent returns the event that voids the step so far.
func (s *stream) retryEvent(reason string, wait time.Duration) event.Retry {
	s.restart()
	// A status line has no room for the address.
	reason = strings.Replace(reason, s.run.settings.Model.URL()+" answered", "the server answered", 1)
	s.reason = s.run.session.Redact(reason)
	return event.Retry{Reason: s.reason, Seconds: wait.Seconds()}
}

func (s *stream) countDown(left time.Duration) {
	s.run.session.Emit(event.Countdown{Reason: s.reason, Seconds: left.Seconds()})
}

// finish ends a step that got a reply. It tells the door if the text that is kept is not what it
// was shown, and returns the records that must go just before the reply's.
func (s *stream) finish(kept message.Message) []session.Record {
	s.think(s.thought.filter.End())
	s.say(s.said.filter.End())
	if strings.TrimSpace(kept.Text()) != strings.TrimSpace(s.said.shown.String()) {
		s.run.session.Emit(event.Revised{Text: kept.Text()})
	}
	return s.keepThought(kept.Reasoning())
}

// keepThought returns a record of the reasoning that was shown, unless the reply has the same.
func (s *stream) keepThought(inReply string) []session.Record {
	shown := s.thought.shown.String()
	if shown == strings.TrimLeftFunc(inReply, unicode.IsSpace) {
		return nil
	}
	return []session.Record{session.Thought{Text: shown}}
}

// breakOff ends a step that got no reply. If the run was stopped, the reasoning and the start of
// the answer are kept, since the user has read them and may refer to them. What a server broke off is void.
func (s *stream) breakOff(ctx context.Context) {
	if ctx.Err() == nil {
		s.void()
		s.record()
		return
	}
	s.think(s.thought.filter.BreakOff())
	s.say(s.said.filter.BreakOff())
	records := s.keepThought("")
	if said := s.said.shown.String(); strings.TrimSpace(said) != "" {
		records = append(records, event.CutOff{Text: said})
	}
	s.record(records...)
}

// record writes records with what the step has cost so far. If the store has failed, the
// run finds out at its next record.
func (s *stream) record(records ...session.Record) {
	_ = s.run.session.Append(append(records, s.run.unrecordedSpending()...)...)
}
