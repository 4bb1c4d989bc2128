package event

// Standby says that a run waits for other runs, or without a reason that it goes on.
type Standby struct {
	Reason string `json:"reason"`
	Limit  int    `json:"limit,omitempty"` // in the queue: limits.isolated_runs
}

// The reasons of a [Standby].
const (
	InQueue     = "queue"    // it has yet to get its turn
	ForAttempts = "attempts" // its work is over, and the other attempts will show whether it is the best
)

func (Standby) Type() string { return "standby" }
