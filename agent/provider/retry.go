package provider

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"agentd/internal/text"
)

// An Observer follows a call. Any function may be nil.
type Observer struct {
	Text      func(delta string)
	Retry     func(reason string, wait time.Duration) // the text so far is void
	Countdown func(left time.Duration)                // each second of that wait
}

// Complete asks the model for the next message. The error is an [*Error], or the
// context's own.
func (c *Client) Complete(ctx context.Context, history *History, observer Observer) (Reply, error) {
	// With patience, a rate limit does not use up the retries of other failures.
	attempts := map[bool]int{}
	for started := time.Now(); ; {
		reply, err := c.attempt(ctx, history, observer)
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		failure, failed := errors.AsType[*Error](err)
		if !failed {
			history.identify(reply.Calls)
			return reply, err
		}
		failure.Message = Redact(failure.Message, c.key)
		waitsOut := failure.Kind == RateLimit && c.patience > 0
		attempt := attempts[waitsOut]
		attempts[waitsOut]++
		wait, err := c.waitAfter(failure, attempt, time.Since(started))
		if err != nil {
			return Reply{}, err
		}
		slog.Warn("retry", "attempt", attempt+1, "wait", wait, "kind", failure.Kind, "reason", text.Brief(failure.Message, 120))
		if observer.Retry != nil {
			observer.Retry(failure.Message, wait)
		}
		if err := pause(ctx, wait, observer.Countdown); err != nil {
			return Reply{}, err
		}
	}
}

// waitAfter returns how long to wait before the next attempt, or why there is none.
func (c *Client) waitAfter(failure *Error, attempt int, elapsed time.Duration) (time.Duration, error) {
	waits := c.retry.Waits
	if !failure.temporary || len(waits) == 0 {
		return 0, failure
	}
	wait, beyond := waits[min(attempt, len(waits)-1)], attempt >= len(waits)
	if asked := failure.retryAfter; asked != nil && *asked > c.retry.MaxRetryAfter {
		return 0, &Error{Kind: RateLimit, Message: failure.Message + " (the provider asks for a wait of " + asked.String() + ")"}
	} else if asked != nil && (!beyond || *asked > wait) {
		wait = *asked
	}
	if beyond && (failure.Kind != RateLimit || elapsed+wait >= c.patience) {
		return 0, failure
	}
	return wait, nil
}

func pause(ctx context.Context, wait time.Duration, countdown func(time.Duration)) error {
	for end := time.Now().Add(wait); ; {
		select {
		case <-time.After(min(time.Until(end), time.Second)):
		case <-ctx.Done():
			return ctx.Err()
		}
		left := time.Until(end)
		if left <= 0 {
			return nil
		}
		if countdown != nil {
			countdown(left.Round(time.Second))
		}
	}
}
