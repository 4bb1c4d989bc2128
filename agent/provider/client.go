// Package provider is the one door to a language model. Every call reserves its
// worst-case cost in the ledger, goes out, and settles; a temporary failure is
// tried again. No other code holds an HTTP client.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"agentd/agent/config"
	"agentd/internal/text"
)

// A Client makes the calls of one run.
type Client struct {
	Ledger *Ledger

	model     config.Model
	retry     config.Retry
	patience  time.Duration
	key       string
	format    format
	tools     []byte // that field with a comma after it, encoded once
	toolNames []string
	http      *http.Client
	server    *serverFacts
}

// serverFacts is what a client, and those derived from it, have learned of the server.
type serverFacts struct {
	answered bool // it has been reached before
	context  int  // in tokens; 0 until it is needed
	measured bool // the server itself has named that size
}

// Options configure a client.
type Options struct {
	Model     config.Model
	Retry     config.Retry
	Patience  time.Duration // for so long, a rate limit that outlasts the waits gets the last again
	Key       string
	Tools     []Tool
	Budget    float64             // in USD
	Spent     float64             // of that, before
	Paid      func(total float64) // if set, it hears of each attempt that cost something
	Transport http.RoundTripper   // nil for the network
}

// New returns a client. It makes no connection yet.
func New(o Options) *Client {
	if o.Transport == nil {
		o.Transport = http.DefaultTransport.(*http.Transport).Clone()
	}
	c := &Client{
		Ledger:   newLedger(priceOf(o.Model), o.Budget),
		model:    o.Model,
		retry:    o.Retry,
		patience: o.Patience,
		key:      o.Key,
		format:   formats[o.Model.Format()],
		server:   &serverFacts{},
		http: &http.Client{
			Transport: o.Transport,
			// The code and the key go only to the address that the user chose.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	c.Ledger.spent, c.Ledger.paid = o.Spent, o.Paid
	return c.WithTools(o.Tools)
}

// WithTools returns a client that offers other tools, and shares all else with this one.
func (c *Client) WithTools(tools []Tool) *Client {
	other := *c
	other.tools, other.toolNames = nil, nil
	var offered []object
	for _, tool := range tools {
		other.toolNames, offered = append(other.toolNames, tool.Name), append(offered, c.format.tool(tool))
	}
	if len(tools) > 0 {
		other.tools = fmt.Appendf(nil, `"tools":%s,`, encode(offered))
	}
	return &other
}

// Origin names the model and the way to it, for [Message.Origin].
func (c *Client) Origin() string {
	return c.model.Format() + " " + c.model.Provider + " " + c.model.Name
}

// Close drops the client's connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// A Reply is the model's whole answer to one call.
type Reply struct {
	Message
	Usage      Usage
	Cost       float64 // in USD; 0 if the price is unknown
	FirstToken time.Duration
	Truncated  bool // the output limit ended it
}

// Aside asks one question outside any conversation, with no tools and a short answer. It
// is paid for like any other call. With no observer it is not tried again.
func (c *Client) Aside(ctx context.Context, question string, observer *Observer) (string, error) {
	side := c.WithTools(nil)
	side.model.MaxOutputTokens = min(c.model.MaxOutputTokens, 2048)
	if observer == nil {
		side.retry.Waits, observer = nil, &Observer{}
	}
	var history History
	history.Append(Message{Role: User, Text: question})
	reply, err := side.Complete(ctx, &history, *observer)
	return reply.Text, err
}

// attempt makes one request, and pays for it.
func (c *Client) attempt(ctx context.Context, history *History, observer Observer) (Reply, error) {
	output, err := c.outputFor(ctx, history)
	if err != nil {
		return Reply{}, err
	}
	reserved, err := c.Ledger.reserve(history.tokens(len(c.tools), 1), output)
	if err != nil {
		return Reply{}, err
	}
	started := time.Now()
	slog.Info("request", "url", c.model.URL(), "model", c.model.Name, "bytes", len(history.encoded)+len(c.tools), "max_output", reserved.output)
	s, firstToken, err := c.exchange(ctx, history, reserved.output, observer)
	if s == nil {
		slog.Info("no reply", "after", time.Since(started))
		return Reply{}, err
	}
	c.server.answered = true
	if s.usage.Cost == nil && s.id != "" && c.model.Preset().Name == "openrouter" {
		s.usage.Cost = c.generationCost(ctx, s.id)
	}
	if s.usage.usable() {
		history.countedSize, history.countedBeside, history.countedTokens = len(history.encoded), len(c.tools), s.usage.Prompt
	}
	generated := s.size
	if c.hidesReasoning() && !s.turnedAway {
		generated = reserved.output
	}
	cost := c.Ledger.settle(reserved, s.usage, generated, s.finish != "")
	if len(s.calls) > 0 && s.finish != "" && s.usage.Completion >= reserved.output && !isObject(s.calls[len(s.calls)-1].arguments.String()) {
		s.finish = "length" // vLLM says tool_calls even so
	}
	slog.Info("reply", "after", time.Since(started), "finish", s.finish, "calls", len(s.calls),
		"prompt_tokens", s.usage.Prompt, "completion_tokens", s.usage.Completion)
	if err != nil {
		return Reply{}, err
	}
	reply, err := s.reply(c.toolNames)
	reply.Origin, reply.Cost, reply.FirstToken = c.Origin(), cost, firstToken
	return reply, err
}

// hidesReasoning reports whether the server may bill output that its stream does not show.
func (c *Client) hidesReasoning() bool {
	preset := c.model.Preset()
	return preset.KeyEnv != "" && preset.Name != "deepseek" || c.model.Format() != "chat" || c.Ledger.used.Reasoning > 0
}

// exchange makes a request and reads its reply. The stream is nil if the server produced
// nothing that could be billed.
func (c *Client) exchange(ctx context.Context, history *History, maxOutput int, observer Observer) (s *stream, firstToken time.Duration, err error) {
	// Keep-alives show that the line is there, but must not hold a run for ever.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(c.retry.FirstByte+c.retry.Stall, func() { cancel(errSilent) })
	defer idle.Stop()

	started := time.Now()
	events, err := c.format.open(ctx, c, history, maxOutput)
	if errors.Is(err, errSilent) {
		return &stream{}, 0, c.asError(err) // the server may have been at work all the while
	} else if err != nil {
		return nil, 0, c.asError(err)
	}
	defer events.Close()
	onText, flush := redacting(c.key, observer.Text)
	defer flush()
	for s = (&stream{onText: onText}); err == nil; {
		var event []byte
		if event, err = events.RecvRaw(); err != nil {
			break
		}
		size := s.size
		err = c.format.decode(s, event)
		if said, ok := errors.AsType[*complaint](err); ok {
			err = c.streamError(*said)
		} else if err != nil {
			err = &Error{Kind: Provider, temporary: true, Message: "the server sent an event that agentd cannot read: " + text.Brief(Redact(string(event), c.key), 200)}
		}
		if err = cmp.Or(err, s.checkSize()); s.size > size {
			firstToken = cmp.Or(firstToken, time.Since(started))
			idle.Reset(c.retry.FirstByte + c.retry.Stall)
		}
	}
	if errors.Is(err, io.EOF) || s.finish != "" {
		return s, firstToken, nil // after the finish reason, only the usage can be lost
	}
	failure := c.asError(err)
	if s.turnedAway = s.size == 0 && (failure.Kind == Overflow || failure.busy); s.turnedAway && !s.usage.usable() {
		return nil, 0, failure
	}
	return s, firstToken, failure
}
