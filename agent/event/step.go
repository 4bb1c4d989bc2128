package event

// Step says that the model is being asked.
type Step struct {
	Number int `json:"step"`
}

// Text is the next piece of what the model says.
type Text struct {
	Text string `json:"text"`
}

// Reasoning is the next piece of what the model thinks, as far as its provider shows that.
type Reasoning struct {
	Text string `json:"text"`
}

// Revised replaces the text of the step, where what is kept differs from what was streamed:
// it has turned out to be reasoning, or a call that the model spelled out has been taken from it.
type Revised struct {
	Text      string  `json:"text"`
	Reasoning *string `json:"reasoning,omitempty"` // if set, it replaces the step's reasoning
}

// CutOff says that the run ended in the middle of the step's text. That text is kept.
type CutOff struct {
	Text string `json:"text"`
}

// Retry says that a call to the model failed and will be made again. The text and the
// reasoning of the step so far are void.
type Retry struct {
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`
}

// Countdown comes each second of the wait after a [Retry], with the seconds that are left.
// At 0 the model is being asked again.
type Countdown Retry

// Spending is what the run has used so far, without any earlier run of its session.
type Spending struct {
	Cost      *float64 `json:"cost"`                // in USD; nil if the price is unknown
	Estimated bool     `json:"estimated,omitempty"` // a call whose use was not reported is counted at its worst
	Counted   float64  `json:"counted,omitempty"`   // against the limits, at a cautious price, if Cost is nil
	Usage     Usage    `json:"usage"`

	Context *Fullness `json:"context,omitempty"` // nil if it has not changed
}

// Fullness is how much of the model's context the conversation takes.
type Fullness struct {
	Tokens int `json:"tokens"`
	Limit  int `json:"limit"`
}

// Dollars returns the cost, or 0 if it is unknown.
func (s Spending) Dollars() float64 {
	if s.Cost == nil {
		return 0
	}
	return *s.Cost
}

// Charged returns what counts against the limits.
func (s Spending) Charged() float64 { return s.Dollars() + s.Counted }

// Plus returns the sum. Its cost is that of the parts whose price is known, and nil if there are none.
func (s Spending) Plus(more Spending) Spending {
	if more.Cost != nil {
		s.Cost = new(s.Dollars() + *more.Cost)
	}
	s.Context = nil
	s.Counted += more.Counted
	s.Estimated = s.Estimated || more.Estimated
	s.Usage.PromptTokens += more.Usage.PromptTokens
	s.Usage.CompletionTokens += more.Usage.CompletionTokens
	s.Usage.CachedTokens += more.Usage.CachedTokens
	s.Usage.ReasoningTokens += more.Usage.ReasoningTokens
	return s
}

// Usage counts tokens, as far as the provider has reported them.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	CachedTokens     int `json:"cached_tokens"`    // of the prompt's
	ReasoningTokens  int `json:"reasoning_tokens"` // of the completion's
}

// Discarded counts the replies that were dropped for misusing a tool. Their cost is part
// of the run's.
type Discarded struct {
	Count            int     `json:"count"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Cost             float64 `json:"cost"` // 0 if the price is unknown
}

// Add counts more.
func (d *Discarded) Add(more Discarded) {
	d.Count += more.Count
	d.PromptTokens += more.PromptTokens
	d.CompletionTokens += more.CompletionTokens
	d.Cost += more.Cost
}

func (Step) Type() string      { return "step" }
func (Text) Type() string      { return "text" }
func (Reasoning) Type() string { return "reasoning" }
func (Revised) Type() string   { return "revised" }
func (CutOff) Type() string    { return "cut_off" }
func (Retry) Type() string     { return "retry" }
func (Countdown) Type() string { return "countdown" }
func (Spending) Type() string  { return "usage" }
