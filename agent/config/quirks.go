package config

// Quirks are how a provider departs from the others. The zero value suits most.
type Quirks struct {
	// KeyHeader takes the bare key, in place of a bearer token.
	KeyHeader string
	// OutputLimitField replaces max_tokens in Chat Completions. There is no name that all
	// take: OpenAI's reasoning models refuse the old one, and Ollama ignores the new one.
	OutputLimitField string
	// EffortStyle is how Chat Completions takes an effort.
	EffortStyle EffortStyle
	// ReportsUsageUnasked is set for a service that may refuse to be asked.
	ReportsUsageUnasked bool
	// StrictTurns is set if the user and the assistant must take turns, and a call's id has nine letters or digits.
	StrictTurns bool
	// MostImages and MostImageBytes are what one request may have, if that is less than usual.
	MostImages     int
	MostImageBytes int

	// CacheKeyField and CacheKeyHeader take the session's name, which leads its requests to the same cache.
	CacheKeyField  string
	CacheKeyHeader string
	// CachesByBlock is set if Claude's cache is marked on the last block, and not on the request.
	CachesByBlock bool

	// PlaceholderReasoning goes with each message of the assistant that has no reasoning.
	PlaceholderReasoning string
	// PlaceholderSignature is the extra_content of a message's first call, if that has none.
	PlaceholderSignature string
	// StreamsAllReasoning is set for a service that bills no output which its stream hides.
	StreamsAllReasoning bool

	// WritesOnUnheard is set for a service whose models may go on, and be billed, after the connection has closed.
	WritesOnUnheard bool

	// BillPath, below the base URL and followed by a reply's id, tells what that reply cost.
	BillPath string
	// Resells is set if models are named MAKER/MODEL, and cost what their makers ask.
	Resells bool
	// ResoldAs is this provider's name as such a MAKER, if it is not its own.
	ResoldAs string

	// Probe is how to ask the server about a model.
	Probe Probe
	// ProbePath is where to ask, below the server's root, if not for the usual list of models.
	ProbePath string
	// ContextAdvice tells the user how to get a larger context.
	ContextAdvice string
}

// An EffortStyle is one of the ways in which Chat Completions servers are told how much to think.
type EffortStyle int

// The styles.
const (
	EffortField  EffortStyle = iota // reasoning_effort
	EffortObject                    // reasoning.effort
	EffortSwitch                    // thinking.type, and reasoning_effort while that is on
	EffortGoogle                    // thinking_config, without which the thoughts are not shown
)

// A Probe is a way in which a server tells of a model's limits.
type Probe int

// The probes.
const (
	ProbeModelList   Probe = iota // they are in the model's entry in a list
	ProbeProperties               // they are among the server's settings for generation
	ProbeLoadedModel              // they are chosen as the model is loaded, so that must happen first
	NoProbe                       // its list has only names, or it has none
)
