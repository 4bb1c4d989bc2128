package agent

import (
	"fmt"

	"agentd/agent/provider"
	"agentd/internal/text"
)

// Result is the last event of a run.
type Result struct {
	Session    string    `json:"session"`
	Stop       Stop      `json:"stop"`
	Detail     string    `json:"detail"`
	Text       string    `json:"text"` // the final answer
	Steps      int       `json:"steps"`
	Cost       *float64  `json:"cost"` // in USD; nil if the price is unknown
	Usage      Usage     `json:"usage"`
	FirstToken float64   `json:"first_token_seconds"` // the mean over the steps
	Discarded  Discarded `json:"discarded"`
	Tasks      struct {
		Total   int `json:"total"`
		Done    int `json:"done"`
		Skipped int `json:"skipped"`
	} `json:"tasks"`
}

// Usage counts tokens, as far as the provider has reported them.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	CachedTokens     int `json:"cached_tokens"`    // of the prompt's
	ReasoningTokens  int `json:"reasoning_tokens"` // of the completion's
}

func (u *Usage) add(more provider.Usage) {
	*u = Usage{u.PromptTokens + more.Prompt, u.CompletionTokens + more.Completion, u.CachedTokens + more.Cached, u.ReasoningTokens + more.Reasoning}
}

// Discarded counts the replies that were dropped for misusing a tool. Their cost is part
// of the run's.
type Discarded struct {
	Count            int     `json:"count"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Cost             float64 `json:"cost"` // 0 if the price is unknown
}

func (d *Discarded) add(more Discarded) {
	*d = Discarded{d.Count + more.Count, d.PromptTokens + more.PromptTokens, d.CompletionTokens + more.CompletionTokens, d.Cost + more.Cost}
}

func (d Discarded) String() string {
	switch tokens := text.Count(d.PromptTokens+d.CompletionTokens, "token"); {
	case d.Count == 0:
		return "0"
	case d.Cost > 0:
		return fmt.Sprintf("%d (%s, $%.4f)", d.Count, tokens, d.Cost)
	default:
		return fmt.Sprintf("%d (%s)", d.Count, tokens)
	}
}

// Summary returns the stop, the steps and the cost in a few words.
func (r Result) Summary() string {
	summary := fmt.Sprintf("stopped (%s) after %s", r.Stop, text.Count(r.Steps, "step"))
	if r.Stop == Completed {
		summary = "completed in " + text.Count(r.Steps, "step")
	}
	if r.Cost != nil && *r.Cost > 0 {
		summary += fmt.Sprintf(", $%.4f", *r.Cost)
	} else if r.Cost == nil && r.Steps > 0 {
		summary += ", cost unknown"
	}
	if r.Discarded.Count > 0 {
		summary += fmt.Sprintf(", discarded replies: %v", r.Discarded)
	}
	return summary
}

// A Stop is the reason for which a run ended. Beside those below, it can be a
// failure of the model: auth, quota, rate_limit, provider or empty.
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
)
