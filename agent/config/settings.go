// Package config owns agentd's settings: their defaults, the layers that they are read from,
// a workspace's .mcp.json, the trust in its files, and the saving of the user's choice of model.
package config

import (
	"slices"
	"time"
)

// Settings mirrors the settings file. The struct tags drive the reader:
//
//	key    the name in the file
//	min    "1" if the value must be more than 0, or the least whole number allowed
//	trust  what an untrusted workspace may do: nothing ("needed"), or only "lower" it
//	merge  "append" if a stronger layer adds to the list and cannot take from it
type Settings struct {
	Approval      Approval `key:"approval" trust:"lower"`
	Notifications bool     `key:"notifications" trust:"needed"` // on the desktop

	Model  Model `key:"model" trust:"needed"`
	Retry  Retry `key:"retry"`
	Limits struct {
		Steps     int      `key:"steps" min:"1"`
		Cost      float64  `key:"cost"`
		DailyCost *float64 `key:"daily_cost"` // nil for no limit

		IsolatedRuns int `key:"isolated_runs" min:"1"` // at once, in all processes
	} `key:"limits" trust:"lower"`
	Auto struct {
		Approval Approval `key:"approval"`
		Turns    int      `key:"turns" min:"1"`
		Cost     float64  `key:"cost"`
		Check    string   `key:"check" trust:"needed"`
	} `key:"auto" trust:"lower"`
	Guard   Guard `key:"guard"`
	Breaker struct {
		Failures int           `key:"failures" min:"1" trust:"lower"`
		Cooldown time.Duration `key:"cooldown"`
		Quiet    time.Duration `key:"quiet"`
	} `key:"breaker"`
	Backtrack struct {
		Enabled           bool `key:"enabled"`
		MaxRetries        int  `key:"max_retries" trust:"lower"`
		InjectUserMessage bool `key:"inject_user_message"`
	} `key:"backtrack"`
	Interrogate struct {
		Enabled bool `key:"enabled"`
	} `key:"interrogate"`
	Editor struct {
		DiagnosticsWait time.Duration `key:"diagnostics_wait"`
	} `key:"editor"`
	Permissions struct {
		Allow     []string `key:"allow"`
		Deny      []string `key:"deny" merge:"append"`
		Protected []string `key:"protected" merge:"append"`
		Readable  []string `key:"readable"`
	} `key:"permissions" trust:"needed"`
	Sandbox struct {
		Enabled  bool     `key:"enabled"`
		Network  Network  `key:"network"`
		Hosts    []string `key:"hosts"`
		Env      []string `key:"env"`
		Writable []string `key:"writable"`
	} `key:"sandbox" trust:"needed"`
	Rate struct {
		Rate
		Tools map[string]Rate `key:"tools"`
	} `key:"rate" trust:"needed"`
	Hooks Hooks          `key:"hooks" trust:"needed"`
	MCP   map[string]MCP `key:"mcp" trust:"needed"`

	chosen []string // the keys that some layer has set
}

// Chosen reports whether a key was set, and is not just at its default.
func (s *Settings) Chosen(key string) bool { return slices.Contains(s.chosen, key) }

// MCP is one [mcp.NAME] table. In the values of Env and Headers, ${NAME} stands for a variable.
type MCP struct {
	Command []string `key:"command"`
	URL     string   `key:"url"`

	Inherit []string          `key:"inherit"` // variables that it gets as they are; nil for the usual few
	Env     map[string]string `key:"env"`
	Headers map[string]string `key:"headers"`
	Tools   []string          `key:"tools"` // those to offer; none for all
	Timeout time.Duration     `key:"timeout" min:"1"`

	// The JSON of these settings names a server's cache, which an unused key must not change.
	SSE   bool  `key:"sse" json:",omitzero"` // it speaks the transport that came before streamable HTTP
	OAuth OAuth `key:"oauth" json:",omitzero"`

	// ExpandsAll is set if ${NAME} stands for a variable in Command and URL too, as in a .mcp.json.
	ExpandsAll bool `json:",omitzero"`
}

// Model is the [model] table.
type Model struct {
	Provider  string `key:"provider"`
	Name      string `key:"name"`
	BaseURL   string `key:"base_url"`
	APIKeyEnv string `key:"api_key_env"`
	Wire      string `key:"wire"`

	// For a gateway, or a key that expires. In a header, ${NAME} stands for a variable.
	APIKeyCommand []string          `key:"api_key_command"`
	Headers       map[string]string `key:"headers"`
	ExtraBody     map[string]any    `key:"extra_body"`

	// What is zero comes from the server or the catalogue.
	ContextTokens   int        `key:"context_tokens" min:"1"`
	Effort          Effort     `key:"effort"`
	Vision          *bool      `key:"vision"`
	EditFormat      EditFormat `key:"edit_format"`
	Temperature     *float64   `key:"temperature"`
	MaxOutputTokens int        `key:"max_output_tokens" min:"1"`

	// Prices are in USD per million tokens; nil means unknown, not free.
	InputPrice  *float64 `key:"input_price"`
	OutputPrice *float64 `key:"output_price"`
	CachedPrice *float64 `key:"cached_input_price"`
}

// Retry is the [retry] table.
type Retry struct {
	Waits         []time.Duration `key:"waits" trust:"lower"`
	MaxRetryAfter time.Duration   `key:"max_retry_after" trust:"lower"`
	FirstByte     time.Duration   `key:"first_byte" min:"1" trust:"lower"`
	Stall         time.Duration   `key:"stall" min:"1" trust:"lower"`
}

// Rate limits how often one tool is called. In [rate.tools.NAME], what is left out
// is as in [rate].
type Rate struct {
	// More calls that change things within the window need the user's yes.
	Changes int           `key:"changes" min:"1"`
	Window  time.Duration `key:"window" min:"1"`

	// A token bucket, past which no call runs.
	Burst     int     `key:"burst" min:"1"`
	PerSecond float64 `key:"per_second" min:"1"`
}

// A Network is the value of sandbox.network.
type Network string

// The networks. A settings file has the last two as true and false.
const (
	NetworkHosts Network = "hosts"
	NetworkOpen  Network = "true"
	NetworkCut   Network = "false"
)

// An Approval mode says what the agent may do without asking.
type Approval string

// The approval modes.
const (
	ReadOnly  Approval = "read-only"
	Ask       Approval = "ask"
	Edits     Approval = "edits"
	Contained Approval = "contained"
	Auto      Approval = "auto"
)

// Approvals returns the names of the modes, from the strictest.
func Approvals() []string {
	return []string{string(ReadOnly), string(Ask), string(Edits), string(Contained), string(Auto)}
}

// RunsCommands reports whether a command that stays in the sandbox runs unasked.
func (a Approval) RunsCommands() bool { return a == Contained || a == Auto }

// looseness is -1 for no mode.
func (a Approval) looseness() int { return slices.Index(Approvals(), string(a)) }

// AtMost returns the stricter of two modes.
func (a Approval) AtMost(b Approval) Approval {
	if b.looseness() < a.looseness() {
		return b
	}
	return a
}

func defaults() *Settings {
	s := &Settings{
		Approval:      Contained,
		Notifications: true,
		Retry: Retry{
			Waits:         []time.Duration{2 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute},
			MaxRetryAfter: 10 * time.Minute,
			FirstByte:     10 * time.Minute,
			Stall:         5 * time.Minute, // a server may hold back a whole call, or all thinking
		},
	}
	s.Limits.Steps = 150
	s.Limits.Cost = 5
	s.Limits.IsolatedRuns = 4
	s.Auto.Approval = Auto
	s.Auto.Turns = 50
	s.Auto.Cost = 0.5
	s.Guard = Guard{
		Enabled:     true,
		Loop:        Loop{Repeats: 3, Limit: 5},
		Exploration: 24,
		Checkpoint:  48,
		Looks:       5,
		Status:      3,
		Patience:    15 * time.Minute,
	}
	s.Breaker.Failures = 3
	s.Breaker.Cooldown = 30 * time.Second
	s.Breaker.Quiet = 30 * time.Second
	s.Backtrack.MaxRetries = 5
	s.Backtrack.InjectUserMessage = true
	s.Editor.DiagnosticsWait = 1500 * time.Millisecond
	s.Hooks.Timeout = time.Minute
	s.Hooks.StopTimeout = 10 * time.Minute
	s.Sandbox.Enabled = true
	s.Sandbox.Network = NetworkHosts
	s.Rate.Rate = Rate{Changes: 300, Window: time.Minute, Burst: 5000, PerSecond: 50}
	return s
}
