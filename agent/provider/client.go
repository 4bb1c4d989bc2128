package provider

import (
	"context"
	"net/http"
	"time"

	"agentd/agent/config"
	"agentd/agent/message"
)

// A Client makes the calls of one run.
type Client struct {
	Ledger *Ledger

	*server
	retry    config.Retry
	patience time.Duration
	aside    bool // it asks outside the conversation

	toolsField []byte // encoded once, with a comma after it; nil without tools
	toolNames  []string
}

// A server is what a client shares with those derived from it.
type server struct {
	model    config.Model
	profile  Profile
	session  string
	key      string
	keys     KeySource
	keyFault error
	hide     func(string) string
	warn     func(string)
	http     *http.Client

	probed   bool // it has been asked about the model
	answered bool // it has been reached before
}

// A KeySource returns a key that may expire. It is given the one that was refused, or "" at first.
type KeySource func(ctx context.Context, refused string) (string, error)

// Options configure a client.
type Options struct {
	Model     config.Model // with the variables in its headers filled in
	Retry     config.Retry
	Patience  time.Duration // for so long, a rate limit is waited out even when the retries are used up
	Key       string
	Keys      KeySource // if set, in place of Key
	Session   string    // names the conversation to the provider's cache
	Tools     []Tool
	Transport http.RoundTripper // nil for the network

	Budget float64 // in USD
	Spent  float64 // how much of the budget is gone already
	Day    Day
	Pool   Pool

	// Hide, if set, takes the secrets out of what a server has said.
	Hide func(string) string
	// Warn, if set, hears of a setting that the server has refused, and of a long wait for money.
	Warn func(string)
}

// A Tool describes a tool to the model.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  any    `json:"parameters"`
}

// A Reply is the model's whole answer to one call.
type Reply struct {
	message.Message
	Usage      Usage
	Cost       float64 // in USD; 0 if the price is unknown
	FirstToken time.Duration
	Truncated  bool // the output limit ended it
}

// New returns a client. It makes no connection yet.
func New(o Options) *Client {
	if o.Transport == nil {
		o.Transport = http.DefaultTransport.(*http.Transport).Clone()
	}
	shared := &server{
		model:   o.Model,
		profile: profileOf(o.Model, report{}),
		session: o.Session,
		key:     o.Key,
		keys:    o.Keys,
		hide:    o.Hide,
		warn:    o.Warn,
		http: &http.Client{
			Transport: o.Transport,
			// The code and the key go only to the address that the user chose.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	if o.Keys != nil {
		shared.key = ""
	}
	ledger := newLedger(shared.profile.price, o.Budget)
	ledger.spent = o.Spent
	ledger.day = o.Day
	ledger.pool = o.Pool
	if o.Warn != nil {
		ledger.warn = o.Warn
	}
	c := &Client{Ledger: ledger, server: shared, retry: o.Retry, patience: o.Patience}
	return c.WithTools(o.Tools)
}

// WithTools returns a client that offers other tools, and shares all else with this one.
func (c *Client) WithTools(tools []Tool) *Client {
	derived := *c
	derived.toolsField = nil
	derived.toolNames = nil
	var offers []object
	for _, tool := range tools {
		derived.toolNames = append(derived.toolNames, tool.Name)
		offers = append(offers, c.profile.wire.codec.offer(tool))
	}
	if len(offers) > 0 {
		derived.toolsField = field("tools", offers)
	}
	return &derived
}

// EditsByPatch reports whether the model is better at patches than at replacing text.
func (c *Client) EditsByPatch() bool { return c.profile.editFormat == config.Patch }

// Close drops the client's connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// thinking returns how the client's next request has the model think.
func (c *Client) thinking() thinking {
	t := c.profile.thinking
	if c.aside && t.expected {
		return thinkingOf(config.EffortLow, c.profile.known)
	}
	return t
}

// IgnoresEffort reports whether an effort is set for a model that is known not to think.
func (c *Client) IgnoresEffort() bool {
	return c.model.Effort != "" && c.model.Effort != config.EffortOff && c.profile.thinking.level == ""
}

// maxOutput returns the most tokens that a reply may have.
func (c *Client) maxOutput() int {
	const forAnAside = 16384 // a short answer, and room to think first
	if c.aside {
		return min(c.profile.maxOutput, forAnAside)
	}
	return c.profile.maxOutput
}

// Aside asks one question outside any conversation, with no tools and little thought. It
// is paid for like any other call. With no observer it is not tried again.
func (c *Client) Aside(ctx context.Context, question string, observer *Observer) (string, error) {
	aside := c.WithTools(nil)
	aside.aside = true
	if observer == nil {
		aside.retry.Waits = nil
		observer = &Observer{}
	}
	var history History
	history.Append(message.New(message.User, question))
	reply, err := aside.Complete(ctx, &history, *observer)
	if err == nil && reply.Truncated {
		return "", &Error{Kind: Empty, Message: "the output limit cut the model's answer off"}
	}
	if err == nil && (salvage{client: c}).isOnlyCall(reply.Message) {
		return "", &Error{Kind: Empty, Message: "the model answered with a tool call, although it had no tools"}
	}
	return reply.Text(), err
}
