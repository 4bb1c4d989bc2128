package event

// Result is the last event of a run. Its figures are those of that run alone.
type Result struct {
	Session string `json:"session"`
	Kind    string `json:"kind,omitempty"` // as in its [Start]
	Stop    Stop   `json:"stop"`
	Detail  string `json:"detail"`
	Text    string `json:"text"` // the final answer
	Steps   int    `json:"steps"`
	Spending
	FirstToken float64    `json:"first_token_seconds"` // the mean over the steps
	Discarded  Discarded  `json:"discarded"`
	Tasks      TaskCounts `json:"tasks"`
	Evidence   *Evidence  `json:"evidence,omitempty"` // nil if it is not known

	// Abandoned is set if the run was stopped because its editor or agentd itself went away. It then
	// counts as unfinished, like one whose process died.
	Abandoned bool `json:"abandoned,omitempty"`
}

// Evidence is what agentd has seen of the work since the user's prompt, whatever the model says of it.
type Evidence struct {
	Files   int `json:"files"`             // that differ
	Ignored int `json:"ignored,omitempty"` // more that commands wrote, and that git ignores

	// The checks since the last change, each by its last run:
	Passed int `json:"checks_passed"`
	Failed int `json:"checks_failed"`
}

// TaskCounts sum up the plan of an autonomous run.
type TaskCounts struct {
	Total   int `json:"total"`
	Done    int `json:"done"`
	Skipped int `json:"skipped"`
}

func (Result) Type() string { return "result" }

// A Stop is the reason for which a run ended.
type Stop string

// Reasons to stop.
const (
	Completed  Stop = "completed"
	Internal   Stop = "internal"
	StepLimit  Stop = "step_limit"
	CostLimit  Stop = "cost_limit"
	TurnLimit  Stop = "turn_limit"
	NoPlan     Stop = "no_plan"
	Unverified Stop = "unverified"
	Stuck      Stop = "stuck"
	Saved      Stop = "saved"
	TimedOut   Stop = "timeout"
	Cancelled  Stop = "cancelled"

	// Failures of the model's server.
	Auth      Stop = "auth"
	Quota     Stop = "quota"
	RateLimit Stop = "rate_limit"
	Provider  Stop = "provider"
	Empty     Stop = "empty"

	// Interrupted is in no [Result]: it stands for a run whose process died before it had one.
	Interrupted Stop = "interrupted"
)

var stopWords = map[Stop]string{
	Completed:   "completed",
	Internal:    "stopped by a failure in agentd",
	StepLimit:   "stopped at the step limit",
	CostLimit:   "stopped at the cost limit",
	TurnLimit:   "stopped at the turn limit",
	NoPlan:      "stopped without a plan",
	Unverified:  "stopped unverified",
	Stuck:       "got stuck",
	Saved:       "saved",
	TimedOut:    "ran out of time",
	Cancelled:   "stopped",
	Auth:        "refused by the provider",
	Quota:       "ran out of credit",
	RateLimit:   "stopped by a rate limit",
	Provider:    "stopped by a model error",
	Empty:       "got no answer",
	Interrupted: "cut short",
}

// Words returns the stop as a person would say it.
func (s Stop) Words() string { return stopWords[s] }

// IsFailure reports whether the stop is the fault of the model's server or of agentd.
func (s Stop) IsFailure() bool {
	return s == Internal || s == Auth || s == Quota || s == RateLimit || s == Provider || s == Empty
}

// IsLimit reports whether the run used up its steps, its turns or its money.
func (s Stop) IsLimit() bool { return s == StepLimit || s == TurnLimit || s == CostLimit }

// An Ending is the error with which any part of a run says that the run stops, and why.
type Ending struct {
	Stop      Stop
	Detail    string
	Abandoned bool // see [Result.Abandoned]
}

func (e *Ending) Error() string { return e.Detail }

// ErrSaved ends a run at the user's choice of "Save & Exit".
var ErrSaved error = &Ending{Stop: Saved, Detail: "the run was saved, and can be resumed"}

// The causes with which a door that is going away cancels its runs.
var (
	ErrEditorClosed error = &Ending{Stop: Cancelled, Detail: "the editor was closed", Abandoned: true}
	ErrShutDown     error = &Ending{Stop: Cancelled, Detail: "agentd was shut down", Abandoned: true}
)
