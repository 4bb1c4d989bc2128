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
	// Text gets the answer as it streams in.
	Text func(delta string)
	// Reasoning gets what the model thinks, as it streams in.
	Reasoning func(delta string)
	// Void takes back the text and the reasoning so far. They come again, divided in another way.
	Void func()
	// Retry is called as the wait before another attempt begins. The text and the reasoning so far are void.
	Retry func(reason string, wait time.Duration)
	// Countdown is called each second of that wait, and with 0 just before the attempt goes out.
	Countdown func(left time.Duration)

	// Situation is what the caller knows that bears on the reply.
	Situation Situation
}

// Complete asks the model for the next message. The error is an [*Error], or the
// context's own. It is also a [*Slip] if the model should be told of it.
func (c *Client) Complete(ctx context.Context, history *History, observer Observer) (Reply, error) {
	started := time.Now()
	var rateLimits, otherFailures int
	for {
		reply, err := c.attempt(ctx, history, observer)
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		if err == nil {
			reply.Message = history.withUniqueCallIDs(reply.Message)
			return reply, nil
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			return Reply{}, err
		}
		failure.Message = Redact(failure.Message, c.key)
		// A question without tools is asked outside any conversation, where there is no telling the model.
		if slip, ok := errors.AsType[*Slip](err); ok && len(c.toolNames) > 0 {
			return Reply{}, slip
		}

		// With patience, a rate limit does not use up the retries of other failures.
		retries := &otherFailures
		if failure.Kind == RateLimit && c.patience > 0 {
			retries = &rateLimits
		}
		wait, err := c.waitAfter(failure, *retries, time.Since(started))
		if err != nil {
			return Reply{}, err
		}
		*retries++

		slog.Warn("retry", "attempt", *retries, "wait", wait, "kind", failure.Kind, "reason", text.Brief(failure.Message, 120))
		if observer.Retry != nil {
			observer.Retry(failure.Message, wait)
		}
		if err := countDown(ctx, wait, observer.Countdown); err != nil {
			return Reply{}, err
		}
	}
}

// waitAfter returns how long to wait before the next attempt, or why there is none.
func (c *Client) waitAfter(failure *Error, retries int, elapsed time.Duration) (time.Duration, error) {
	waits := c.retry.Waits
	if !failure.temporary || len(waits) == 0 {
		return 0, failure
	}
	asked := failure.retryAfter
	if asked != nil && *asked > c.retry.MaxRetryAfter {
		return 0, &Error{Kind: RateLimit, Message: failure.Message + " (the provider asks for a wait of " + text.Duration(*asked) + ")"}
	}
	if retries < len(waits) {
		if asked != nil {
			return *asked, nil
		}
		return waits[retries], nil
	}

	// The retries are used up. Only a rate limit is waited out, and no faster than at the last wait.
	wait := waits[len(waits)-1]
	if asked != nil {
		wait = max(wait, *asked)
	}
	if failure.Kind != RateLimit || elapsed+wait >= c.patience {
		return 0, failure
	}
	return wait, nil
}

// countDown waits, and reports each second what is left. Only the last report is 0.
func countDown(ctx context.Context, wait time.Duration, report func(left time.Duration)) error {
	if report == nil {
		return sleep(ctx, wait)
	}
	end := time.Now().Add(wait)
	for {
		if err := sleep(ctx, min(time.Until(end), time.Second)); err != nil {
			return err
		}
		left := time.Until(end)
		if left <= 0 {
			report(0)
			return nil
		}
		report(max(left.Round(time.Second), time.Second))
	}
}

// sleep waits, and returns the context's error if that has ended.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
