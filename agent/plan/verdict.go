package plan

import "slices"

// An Outcome is how a check went.
type Outcome string

// The outcomes. The zero one is that it has not been tried.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Unknown Outcome = "unknown" // it could not be run
)

// A Verdict is what a task's check has shown. A task is verified if its check failed without
// its changes and passes with them, also with the tests as they were.
type Verdict struct {
	Verified bool     `json:"verified,omitempty"`
	Doubt    Doubt    `json:"doubt,omitempty"`    // why not, if it has a check
	Altered  []string `json:"altered,omitempty"`  // the files that were put back as they were
	Evidence string   `json:"evidence,omitempty"` // the lines of the output that say what failed
}

// A Doubt is why a check does not verify what it is for.
type Doubt string

// The doubts.
const (
	PassedBefore Doubt = "passed_before"
	NeverFailed  Doubt = "never_failed"
	Unsaved      Doubt = "unsaved"
	Broken       Doubt = "broken"
	Weakened     Doubt = "weakened"
	NotCompared  Doubt = "not_compared"
	Patched      Doubt = "patched"
)

var doubtWords = map[Doubt]string{
	PassedBefore: "its check passes, but passed before too",
	NeverFailed:  "its check passes, but was never seen to fail",
	Unsaved:      "its check did not see the unsaved edits",
	Broken:       "its check no longer passes",
	Weakened:     "its check fails with the tests as they were",
	NotCompared:  "its check could not be run with the tests as they were",
	Patched:      "its check ran with installed files that were changed by hand",
}

// Words returns a doubt about a task as a person would say it.
func (d Doubt) Words() string { return doubtWords[d] }

// IsAboutTests reports whether the check may pass only because the tests or the check were changed.
func (d Doubt) IsAboutTests() bool { return d == Weakened || d == NotCompared || d == Patched }

// Given returns the verdict on a task whose check has passed with that verdict, and went so before.
func (v Verdict) Given(before Outcome) Verdict {
	switch {
	case v.Doubt != "":
	case before == Failed:
		v.Verified = true
	case before == Passed:
		v.Doubt = PassedBefore
	default:
		v.Doubt = NeverFailed
	}
	return v
}

// Judge returns the change that gives a task which is done a new verdict.
func (p *Plan) Judge(t *Task, v Verdict) Change {
	if i := slices.Index(p.Earlier, t); i >= 0 {
		return Change{Earlier: i + 1, Verdict: v}
	}
	return Change{Task: t.ID, Status: t.Status, Verdict: v}
}
