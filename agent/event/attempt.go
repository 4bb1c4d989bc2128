package event

import "fmt"

// An Attempt says that a run is one of several at the same task, which share auto.cost.
type Attempt struct {
	Contest string `json:"contest"` // the same for all of them
	Number  int    `json:"number"`  // from 1
	Of      int    `json:"of"`
	InTurn  bool   `json:"in_turn,omitempty"` // they run one after another
}

func (a Attempt) String() string { return fmt.Sprintf("attempt %d of %d", a.Number, a.Of) }

// An AttemptOutcome is what came of one attempt, in the [Report] of the best.
type AttemptOutcome struct {
	Number  int    `json:"number"`
	Session string `json:"session,omitempty"` // empty if it was not started, and Detail then says why
	Model   string `json:"model"`
	Stop    Stop   `json:"stop,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Won     bool   `json:"won"`

	Checked  bool     `json:"checked"`            // auto.check has passed
	Weakened []string `json:"weakened,omitempty"` // the tests that it changed by more than additions
	Files    int      `json:"files"`              // in its diff
	Lines    *int     `json:"lines"`              // added and removed; nil if they could not be counted

	Spending
	Seconds float64 `json:"seconds"` // at work
}
