package provider

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/sashabaranov/go-openai"

	"agentd/internal/text"
)

// attempt makes a request, and makes it again at once while the server refuses it for something that can be mended.
func (c *Client) attempt(ctx context.Context, history *History, observer Observer) (Reply, error) {
	if err := c.authorise(ctx); err != nil {
		return Reply{}, err
	}
	renewed := false
	for {
		reply, err := c.request(ctx, history, observer)
		failure, failed := errors.AsType[*Error](err)
		switch {
		case !failed:
			return reply, err
		case failure.status == http.StatusUnauthorized && c.keys != nil && !renewed:
			renewed = true
			if err := c.renewKey(ctx); err != nil {
				return Reply{}, err
			}
		case !c.concede(failure, history):
			return reply, err
		}
	}
}

// request makes one request, and pays for it.
func (c *Client) request(ctx context.Context, history *History, observer Observer) (Reply, error) {
	wanted, err := c.demandOf(ctx, history)
	if err != nil {
		return Reply{}, err
	}
	reserved, err := c.Ledger.reserve(ctx, wanted)
	if err != nil {
		return Reply{}, err
	}

	started := time.Now()
	slog.Info("request", "url", c.profile.url, "model", c.model.Name, "bytes", len(history.encoded)+c.ToolBytes(), "max_output", reserved.output)
	d, err := c.exchange(ctx, history, reserved.output, observer)
	if d == nil && ctx.Err() != nil {
		d = &draft{started: started} // it was stopped before any answer, and the server may be at work
	}
	if d == nil {
		slog.Info("no reply", "after", time.Since(started))
		c.Ledger.release()
		return Reply{}, err
	}
	c.answered = true
	history.noteUsage(d.usage, c.ToolBytes())
	cost := c.pay(ctx, reserved, d)
	d.noticeOutputLimit(reserved.output)
	slog.Info("reply", "after", time.Since(started), "finish", d.finish, "calls", len(d.calls),
		"prompt_tokens", d.usage.Prompt, "completion_tokens", d.usage.Completion)
	if err != nil {
		return Reply{}, err
	}

	reply, err := c.replyOf(d)
	if err != nil {
		return Reply{}, err
	}
	reply.Cost = cost
	reply.Seal = history.seal()
	return reply, nil
}

// pay settles a reservation, whether or not the reply is of any use, and returns the cost.
func (c *Client) pay(ctx context.Context, reserved reservation, d *draft) float64 {
	if d.usage.Cost == nil {
		d.usage.Cost = c.lookUpBill(ctx, d.id)
	}
	mostGenerated := d.size // no token is shorter than a byte
	hidesReasoning := c.profile.hidesReasoning || c.Ledger.used.Reasoning > 0
	switch {
	case d.turnedAway:
	case c.profile.WritesOnUnheard:
		mostGenerated = reserved.output
	case hidesReasoning:
		mostGenerated += mostHiddenTokens(time.Since(d.started))
	}
	return c.Ledger.settle(reserved, d.usage, mostGenerated, d.finished())
}

// mostHiddenTokens bounds what a model can have thought unseen in some time, and in the moment
// that it takes to notice a closed connection. No such model writes a thousand tokens a second.
func mostHiddenTokens(elapsed time.Duration) int {
	const noticing = 4 * time.Second
	return int((elapsed + noticing).Milliseconds())
}

// exchange makes a request and reads its reply. The draft is nil if the server produced
// nothing that could be billed.
func (c *Client) exchange(ctx context.Context, history *History, maxOutput int, observer Observer) (*draft, error) {
	// Keep-alives show that the line is there, but must not hold a run for ever.
	progress := startWatchdog(ctx, c.retry.FirstByte+c.retry.Stall)
	defer progress.stop()

	shown := &redactor{key: c.key, emit: observer.Text}
	defer shown.flush()
	thought := &redactor{key: c.key, emit: observer.Reasoning}
	defer thought.flush()
	void := func() {
		shown.held = ""
		thought.held = ""
		if observer.Void != nil {
			observer.Void()
		}
	}
	d := &draft{started: time.Now(), situation: observer.Situation, speech: speech{onText: shown.write, onThought: thought.write, onVoid: void}}

	events, err := c.post(progress.ctx, c.body(history, maxOutput))
	if errors.Is(err, errSilent) {
		return d, c.asError(err) // the server may have been at work all the while
	}
	if err != nil {
		return nil, c.blame(err)
	}
	defer events.close()

	err = c.readEvents(events, d, progress)
	if events.sawDone {
		d.inferFinish(maxOutput)
	}
	d.speech.end(d.finished() && d.finish != openai.FinishReasonLength && len(d.calls) == 0)
	if errors.Is(err, io.EOF) || d.finished() {
		return d, nil // after the finish reason, only the usage can be lost
	}
	failure := c.asError(err)
	d.turnedAway = d.size == 0 && (failure.Kind == Overflow || failure.busy)
	if d.turnedAway && !d.usage.usable() {
		return nil, c.blame(err)
	}
	return d, c.blame(err)
}

// readEvents adds events to a draft, and returns what ended them: io.EOF for the stream's own end,
// and for that of a reply which repeats itself.
func (c *Client) readEvents(events *eventReader, d *draft, progress *watchdog) error {
	for {
		event, err := events.next()
		if err != nil {
			return err
		}
		sizeBefore := d.size
		if err := c.profile.wire.codec.decode(d, event); err != nil {
			return c.eventError(event, err)
		}
		if d.size > sizeBefore {
			d.noteFirstToken()
			progress.allow(c.retry.FirstByte + c.retry.Stall)
		}
		if d.tooLarge() {
			d.finish = "" // it is of no use even if this was its last event
			return &Error{Kind: Provider, Message: "the model's reply is past the limit of 8 MiB or 256 tool calls"}
		}
		if d.loops() && !d.finished() {
			return io.EOF // to hang up is what stops the model
		}
	}
}

// eventError describes an event that a codec did not take.
func (c *Client) eventError(event []byte, err error) error {
	if said, ok := errors.AsType[*complaint](err); ok {
		return said
	}
	if said := findComplaint(event); said != nil {
		return said
	}
	return &Error{
		Kind:      Provider,
		Message:   "the server sent an event that agentd cannot read: " + c.quote(string(event), 200),
		temporary: true,
	}
}

// quote returns the start of what a server said, on one line, and without the key or markup.
func (c *Client) quote(said string, most int) string {
	return text.Brief(c.withoutMarkup(c.withoutSecrets(said)), most)
}
