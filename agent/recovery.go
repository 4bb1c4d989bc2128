package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// openCircuit returns a circuit of the call's that is open, or "".
func (r *Run) openCircuit(j *job) string {
	if i := slices.IndexFunc(j.call.Circuits, func(name string) bool { return r.breakers.Wait(name) > 0 }); i >= 0 {
		return j.call.Circuits[i]
	}
	return ""
}

// passBreaker lets the user decide about a call whose circuit is open.
func (r *Run) passBreaker(ctx context.Context, j *job) (err error) {
	name, choice := r.openCircuit(j), ""
	if name == "" {
		return nil
	}
	// The model may try again at once, and the user has only just answered.
	if time.Since(r.lastRecovery) >= r.settings.Breaker.Quiet {
		choice, err = r.ask(ctx, j, Question{
			Kind: recoveryQuestion,
			Text: fmt.Sprintf("%s keeps failing, and the agent wants to try it again: `%s`\nOpen circuits: %s.",
				name, j.call.Subject, strings.Join(r.breakers.Open(), ", ")),
			Details: "The last errors:\n" + strings.Join(r.breakers.Errors(), "\n"),
			Choices: []string{choiceReset, choiceContinue, choiceSkip, choiceSave},
		})
		r.lastRecovery = time.Now()
	}
	switch choice {
	case choiceReset:
		r.breakers.Reset()
	case choiceContinue:
	case choiceSkip:
		j.skip("its tool keeps failing")
	case choiceSave:
		return errSaved
	default:
		if err == nil {
			j.refuse(fault.New(fault.CircuitOpen, "%s has failed several times in a row, so it is not run for another %v. %s",
				name, r.breakers.Wait(name).Round(time.Second), j.call.Fallback(name)))
		}
	}
	return err
}

// tellBreakers counts a finished call for or against its circuits. It returns the
// circuit that the call has opened, if any.
func (r *Run) tellBreakers(j *job) (opened string) {
	if j.done == nil || fault.KindOf(j.err) == fault.Interrupted {
		return ""
	}
	culprit, symptom := j.output.Culprit, j.output.Symptom
	if fault.IsBreakdown(j.err) {
		culprit, symptom = j.call.Circuits[0], text.Brief(text.FirstSentence(j.err.Error()), 120)
	}
	if culprit == "" {
		for _, name := range j.call.Circuits {
			r.breakers.Succeed(name)
		}
		return ""
	}
	if r.breakers.Fail(culprit, j.call.Subject+": "+r.redact(symptom)) {
		return culprit
	}
	return ""
}
