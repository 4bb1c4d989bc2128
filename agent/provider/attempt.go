package provider

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"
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
