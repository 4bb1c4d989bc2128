package run

import (
	"cmp"
	"fmt"
	"slices"

	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/agent/tool/original"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// addAttention adds what the user must know first: what was changed in the tests, failed, was skipped or was refused.
func (b *reporter) addAttention() {
	b.addAlteredTests()
	if b.run.checkPassedBefore {
		b.add("check", "auto.check passes without any change too, so it does not tell the attempts apart. Read their diffs before you apply one")
	}
	if users := b.mode.audit.users; users != nil && users.Outcome != plan.Passed {
		b.add("failed", "auto.check, the last time that it ran")
		b.addCode(0, original.Failures(users.Text))
	}
	if hooks := b.run.calls.StillObjecting(); hooks != "" {
		b.add("failed", "the before_stop hook "+hooks+", the last time that it ran")
	}
	all := b.run.session.Plan.All()
	for _, t := range all {
		b.addTroubleOf(t)
	}
	if !b.mode.audit.isCurrent && slices.ContainsFunc(all, func(t *plan.Task) bool { return t.Verified }) {
		b.add("checks", "they were not run again at the end, so later work may have broken a task that is verified")
	}
	for _, refusal := range b.Refused {
		b.add("refused", text.Brief(refusal.Reason, 300))
		if refusal.Setting != "" {
			b.add("", "to allow it: "+nameInCode(refusal.Setting))
		}
	}
}

func (b *reporter) addTroubleOf(t *plan.Task) {
	name := fmt.Sprintf("task %d, %s", t.ID, text.Brief(t.Title, 200))
	if slices.Contains(b.run.session.Plan.Earlier, t) {
		name += " (of a plan that was replaced)"
	}
	hasFailed := slices.Contains(b.mode.audit.abandoned, t) || t.CheckFailed && !b.mode.audit.isCurrent
	switch {
	case t.Doubt == plan.Broken:
		b.add("failed", name+": "+t.Doubt.Words())
		b.addCode(0, t.Evidence)
	case t.Doubt == plan.Unsaved:
		b.add("unsaved", name+": "+t.Doubt.Words()+" to "+t.Evidence)
	case t.Status == plan.Skipped && hasFailed:
		b.add("failed", name+": it was skipped after its check had failed. The model's reason: "+text.Brief(cmp.Or(t.Result, "none given"), 500))
	case t.Status == plan.Skipped:
		b.add("skipped", name+": "+text.Brief(cmp.Or(t.Result, "no reason given"), 500))
	case t.Open() && hasFailed:
		b.add("failed", name+": its check has failed, and it is not done")
	case t.Open():
		b.add("left", name)
	}
}

// addAlteredTests says which tests were changed, and first of all if a check passes only for that.
func (b *reporter) addAlteredTests() {
	verdicts := b.doubtsAboutTests()
	var blamed []string
	for _, v := range verdicts {
		switch v.Doubt {
		case plan.Patched:
			b.add("tests", "a check passes, but with installed files that were changed by hand: "+listFiles(v.Altered))
		case plan.Weakened:
			b.add("tests", "a check passes only with the model's changes to "+listFiles(v.Altered)+". Without those it fails:")
		default:
			b.add("tests", "a check passes, but could not be run with the tests as they were:")
		}
		b.addCode(0, v.Evidence)
		blamed = append(blamed, v.Altered...)
	}
	if len(verdicts) > 0 {
		b.addReasons(blamed)
		b.add("", "If the task is to change the tests or the check, pass `--check-may-change`.")
	}

	altered := slices.DeleteFunc(b.run.AlteredTests(), func(name string) bool { return slices.Contains(blamed, name) })
	switch {
	case len(altered) == 0:
	case b.mode.limits.CheckMayChange:
		b.add("tests", "changed, as you allowed: "+listFiles(altered))
	case b.Checked:
		b.add("tests", "changed, though auto.check also passes with them as they were: "+listFiles(altered))
	default:
		b.add("tests", "changed by more than additions: "+listFiles(altered))
	}
}

// doubtsAboutTests returns the different verdicts of that kind.
func (b *reporter) doubtsAboutTests() (doubts []plan.Verdict) {
	var all []plan.Verdict
	if users := b.mode.audit.users; users != nil {
		all = append(all, users.Verdict)
	}
	for _, t := range b.run.session.Plan.All() {
		all = append(all, t.Verdict)
	}
	for _, v := range all {
		isKnown := slices.ContainsFunc(doubts, func(other plan.Verdict) bool { return slices.Equal(other.Altered, v.Altered) })
		if v.Doubt.IsAboutTests() && !isKnown {
			doubts = append(doubts, v)
		}
	}
	return doubts
}

// addReasons quotes what the model said of its changes to some files: as it made them, in its tasks, and in the end.
func (b *reporter) addReasons(names []string) {
	const most = 4
	reasons := b.saidWhileChanging(names)
	for _, t := range b.run.session.Plan.All() {
		if slices.ContainsFunc(t.Files, func(name string) bool { return slices.Contains(names, name) }) {
			reasons = append(reasons, t.Result)
			reasons = append(reasons, t.Notes...)
		}
	}
	var quoted []string
	for _, reason := range slices.Concat(b.mode.audit.excuses, reasons) {
		if reason = text.Brief(reason, 600); reason != "" && !slices.Contains(quoted, reason) && len(quoted) < most {
			quoted = append(quoted, reason)
			b.add("", "The model says: "+reason)
		}
	}
	if len(quoted) == 0 {
		b.add("", "The model gave no reason.")
	}
}

func (b *reporter) saidWhileChanging(names []string) (said []string) {
	log, _ := b.run.session.Log() // if the store has failed, the report does without
	words := ""
	for _, record := range log {
		switch r := record.(type) {
		case session.Reply:
			words = r.Message.Text()
		case session.Change:
			isBlamed := func(d changes.Difference) bool { return slices.Contains(names, d.Name) }
			if r.Turn == b.run.session.Turns && slices.ContainsFunc(changes.Net(r.Deltas), isBlamed) {
				said = append(said, words)
			}
		}
	}
	return said
}
