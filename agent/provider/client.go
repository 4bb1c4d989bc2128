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

	model    config.Model
	profile  Profile
	retry    config.Retry
	patience time.Duration
	key      string
	http     *http.Client
	server   *serverFacts

	toolsField []byte // encoded once, with a comma after it; nil without tools
	toolNames  []string
}

// serverFacts is what a client, and those derived from it, have learned of the server.
type serverFacts struct {
	answered      bool // it has been reached before
	contextTokens int  // 0 until it is needed
	namedContext  bool // the server itself has told its size
}

// Options configure a client.
type Options struct {
	Model     config.Model
	Retry     config.Retry
	Patience  time.Duration // for so long, a rate limit is waited out even when the retries are used up
	Key       string
	Tools     []Tool
	Budget    float64             // in USD
	Spent     float64             // how much of the budget is gone already
	Paid      func(total float64) // if set, it hears of each attempt that cost something
	Transport http.RoundTripper   // nil for the network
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
	profile := profileOf(o.Model)
	ledger := newLedger(profile.price, o.Budget)
	ledger.spent = o.Spent
	ledger.onPaid = o.Paid
	c := &Client{
		Ledger:   ledger,
		model:    o.Model,
		profile:  profile,
		retry:    o.Retry,
		patience: o.Patience,
		key:      o.Key,
		server:   &serverFacts{},
		http: &http.Client{
			Transport: o.Transport,
			// The code and the key go only to the address that the user chose.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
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

// Close drops the client's connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Aside asks one question outside any conversation, with no tools and a short answer. It
// is paid for like any other call. With no observer it is not tried again.
func (c *Client) Aside(ctx context.Context, question string, observer *Observer) (string, error) {
	const maxOutput = 2048
	aside := c.WithTools(nil)
	aside.model.MaxOutputTokens = min(c.model.MaxOutputTokens, maxOutput)
	if observer == nil {
		aside.retry.Waits = nil
		observer = &Observer{}
	}
	var history History
	history.Append(message.New(message.User, question))
	reply, err := aside.Complete(ctx, &history, *observer)
	return reply.Text(), err
}
