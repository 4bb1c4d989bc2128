package run

import (
	"context"
	"strings"
	"time"

	"agentd/agent/event"
	"agentd/agent/provider"
	"agentd/agent/session"
)

// A stream passes a step on to the door as it comes, and sees to it that the door is left
// with the text that the log keeps.
type stream struct {
	run    *Run
	shown  strings.Builder
	reason string // for the present wait
}

func (s *stream) observer() provider.Observer {
	return provider.Observer{Text: s.say, Reasoning: s.think, Retry: s.retry, Countdown: s.countDown}
}

func (s *stream) say(piece string) {
	s.shown.WriteString(piece)
	s.run.session.Emit(event.Text{Text: piece})
}

func (s *stream) think(piece string) { s.run.session.Emit(event.Reasoning{Text: piece}) }

func (s *stream) retry(reason string, wait time.Duration) {
	s.shown.Reset()
	// A status line has no room for the address.
	reason = strings.Replace(reason, s.run.settings.Model.URL()+" answered", "the server answered", 1)
	s.reason = s.run.session.Redact(reason)
	s.record(event.Retry{Reason: s.reason, Seconds: wait.Seconds()})
}

func (s *stream) countDown(left time.Duration) {
	s.run.session.Emit(event.Countdown{Reason: s.reason, Seconds: left.Seconds()})
}

// revise tells the door if what is kept of the step is not what it was shown.
func (s *stream) revise(kept string) {
	if strings.TrimSpace(kept) != strings.TrimSpace(s.shown.String()) {
		s.run.session.Emit(event.Revised{Text: kept})
	}
}

// breakOff ends a step that got no reply. If the run was stopped, the start of the answer
// is kept, since the user has read it and may refer to it. What a server broke off is void.
func (s *stream) breakOff(ctx context.Context) {
	if said := s.shown.String(); ctx.Err() != nil && strings.TrimSpace(said) != "" {
		s.record(event.CutOff{Text: s.run.session.Redact(said)})
		return
	}
	s.revise("")
	s.record()
}

// record writes records with what the step has cost so far. If the store has failed, the
// run finds out at its next record.
func (s *stream) record(records ...session.Record) {
	_ = s.run.session.Append(append(records, s.run.unrecordedSpending()...)...)
}
