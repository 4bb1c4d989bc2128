package call

import (
	"context"
	"fmt"
	"strings"
	"time"

	"agentd/agent/call/breaker"
	"agentd/agent/event"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// circuits are the breakers of a run's tools and programs.
type circuits struct {
	*breaker.Breakers
	answered time.Time // when the user was last asked about one
}

// openFor returns a circuit of a call's that is open, or "".
func (c *circuits) openFor(j *job) string {
	for _, name := range j.call.Circuits {
		if c.Wait(name) > 0 {
			return name
		}
	}
	return ""
}

// count counts a finished call for or against its circuits. It returns the circuit that
// the call has opened, if any.
func (c *circuits) count(j *job, redact func(string) string) (opened string) {
	if !j.ran() || fault.KindOf(j.err) == fault.Interrupted {
		return ""
	}
	culprit := j.output.Culprit
	symptom := j.output.Symptom
	if fault.IsBreakdown(j.err) {
		culprit = j.call.Circuits[0]
		symptom = text.Brief(text.FirstSentence(j.err.Error()), 120)
	}
	if culprit == "" {
		for _, name := range j.call.Circuits {
			c.Succeed(name)
		}
		return ""
	}
	if c.Fail(culprit, j.call.Subject+": "+redact(symptom)) {
		return culprit
	}
	return ""
}

// passBreaker lets the user decide about a call whose circuit is open.
func (e *Executor) passBreaker(ctx context.Context, j *job) error {
	name := e.circuits.openFor(j)
	if name == "" {
		return nil
	}
	choice, err := e.askToRecover(ctx, j, name)
	if err != nil {
		return err
	}
	switch choice {
	case event.ChoiceReset:
		e.circuits.Reset()
	case event.ChoiceContinue:
	case event.ChoiceSkip:
		j.skip("its tool keeps failing")
	case event.ChoiceSave:
		return event.ErrSaved
	default:
		j.paused = name
		j.refuse(fault.New(fault.CircuitOpen, "%s has failed several times in a row, so it is not run for another %s. %s",
			name, text.Duration(e.circuits.Wait(name).Round(time.Second)), j.call.Fallback(name)))
	}
	return nil
}

func (e *Executor) askToRecover(ctx context.Context, j *job, circuit string) (choice string, err error) {
	// The model may try again at once, and the user has only just answered.
	if time.Since(e.circuits.answered) < e.Settings.Breaker.Quiet {
		return "", nil
	}
	reply, err := e.ask(ctx, j, event.Question{
		Kind: event.RecoveryQuestion,
		Text: fmt.Sprintf("%s keeps failing, and the agent wants to try it again: `%s`\nOpen circuits: %s.",
			circuit, j.call.Subject, strings.Join(e.circuits.Open(), ", ")),
		Details: "The last errors:\n" + strings.Join(e.circuits.Errors(), "\n"),
		Choices: []string{event.ChoiceReset, event.ChoiceContinue, event.ChoiceSkip, event.ChoiceSave},
	})
	e.circuits.answered = time.Now()
	return reply.Choice, err
}
