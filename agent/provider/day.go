package provider

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"agentd/internal/text"
)

// A Book records what the calls of every run cost, in all processes.
type Book interface {
	// Hold sets aside what decide returns, until Settle. Nobody else holds anything between the
	// two figures that decide is given and its answer. They are what the last 24 hours have cost, and
	// what other runs hold for calls that are under way.
	Hold(decide func(spent, held float64) float64) error
	// Settle puts the true cost in the place of what is held.
	Settle(usd float64) error
}

// A Day is the limit on what all runs together spend in 24 hours. The zero Day has none.
type Day struct {
	Book  Book     // is kept without a limit too, since one may be set later
	Limit *float64 // in USD

	holding bool
}

// hold sets aside as much as there is, within a range. If only the calls of other runs stand in the
// way, it waits for them, since they will cost far less than they hold.
func (d *Day) hold(ctx context.Context, least, most float64) (granted float64, err error) {
	if d.Book == nil || most == 0 {
		return most, nil
	}
	limit := math.Inf(1)
	if d.Limit != nil {
		limit = *d.Limit
	}
	for {
		var spentToday float64
		err := d.Book.Hold(func(spent, held float64) float64 {
			spentToday = spent
			granted = min(most, limit-spent-held)
			if granted < least {
				granted = 0
			}
			return granted
		})
		switch {
		case err != nil:
			return 0, err
		case granted > 0:
			d.holding = true
			return granted, nil
		case limit-spentToday <= least:
			return 0, &Error{Kind: CostLimit, Daily: true, Message: fmt.Sprintf(
				"all runs of the last 24 hours have cost $%.4f. One more call of a useful size could cost $%.4f, and so pass limits.daily_cost of %s",
				spentToday, least, text.Budget(limit))}
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return 0, err
		}
	}
}

// settle leaves the worst case in the book if that cannot be written.
func (d *Day) settle(usd float64) {
	if d.Book == nil || !d.holding && usd == 0 {
		return
	}
	d.holding = false
	if err := d.Book.Settle(usd); err != nil {
		slog.Warn("a call's cost could not be recorded", "error", err)
	}
}
