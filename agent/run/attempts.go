package run

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/tool"
	"agentd/agent/tool/original"
	"agentd/internal/text"
)

// Checked reports whether auto.check has passed as the user had it, on the files as they are.
func (r *Run) Checked() bool {
	mode, isAutonomous := r.mode.(*autonomous)
	return isAutonomous && mode.audit.passed()
}

// AlteredTests returns the tests, and their settings, that an autonomous run has changed by more than additions.
func (r *Run) AlteredTests() []string {
	env := r.calls.Env
	return original.Altered(env.Checkout, env.Checks.Differences(env))
}

// HasWork reports whether an autonomous run has changed more than its checks do by themselves.
func (r *Run) HasWork() bool { return r.calls.Env.Checks.HasWork(r.calls.Env) }

// Compare has the report set some attempts side by side. This run is among them, and fills in how it ends.
func (r *Run) Compare(attempts []event.AttemptOutcome, checkPassedBefore bool) {
	r.attempts = attempts
	r.checkPassedBefore = checkPassedBefore
}

// PassesUnchanged reports whether auto.check is seen to pass without any of an autonomous run's changes.
func (r *Run) PassesUnchanged(ctx context.Context, commands *call.Commands) bool {
	mode, isAutonomous := r.mode.(*autonomous)
	if !isAutonomous {
		return false
	}
	leave := r.calls.Attend(commands)
	defer leave()
	finding, err := r.calls.Check(ctx, tool.CheckWithout, mode.limits.Check)
	return err == nil && finding.Outcome == plan.Passed
}

// addAttempts says which attempt is the best, and what came of each.
func (b *reporter) addAttempts() {
	b.Attempts = b.run.attempts
	i := slices.IndexFunc(b.Attempts, func(a event.AttemptOutcome) bool { return a.Session == b.result.Session })
	if i < 0 {
		return
	}
	own := &b.Attempts[i]
	own.Stop = b.result.Stop
	own.Detail = b.result.Detail
	own.Spending = b.result.Spending
	if own.Won {
		b.add("winner", fmt.Sprintf("attempt %d, which this report is about", own.Number))
	} else {
		b.add("winner", fmt.Sprintf("none. That takes a change that passes auto.check, and weakens no test. This report is about attempt %d", own.Number))
	}
	var together event.Spending
	for _, a := range b.Attempts {
		b.addAttempt(a)
		together = together.Plus(a.Spending)
	}
	b.add("together", describeCost(together)+" of "+text.Budget(b.mode.limits.Cost))
}

func (b *reporter) addAttempt(a event.AttemptOutcome) {
	label := fmt.Sprint("attempt ", a.Number)
	if a.Session == "" {
		b.add(label, nameInCode(a.Model)+", not started: "+text.Brief(a.Detail, 300))
		return
	}
	check := "check not passed"
	if a.Checked {
		check = "check passed"
	}
	took := text.Duration(time.Duration(math.Ceil(a.Seconds)) * time.Second)
	b.add(label, text.Join(" · ", text.CodeSpan(a.Session), nameInCode(a.Model), a.Stop.Words(), check, describeDiff(a), describeCost(a.Spending), took))
	if a.Detail != "" {
		b.add("", text.Brief(a.Detail, 300))
	}
	if len(a.Weakened) > 0 {
		b.add("", "it changed tests by more than additions: "+listFiles(a.Weakened))
	}
}

func describeDiff(a event.AttemptOutcome) string {
	switch {
	case a.Files == 0:
		return "no change"
	case a.Lines == nil:
		return text.Count(a.Files, "file")
	}
	return text.Count(*a.Lines, "line") + " in " + text.Count(a.Files, "file")
}

func describeCost(s event.Spending) string {
	switch {
	case s.Counted > 0:
		return "an unknown cost that counts as " + text.Dollars(s.Charged())
	case s.Estimated:
		return "at most " + text.Dollars(s.Dollars())
	}
	return text.Dollars(s.Dollars())
}
