package provider

import (
	"context"
	"fmt"
	"math"

	"agentd/internal/text"
)

// A Day is the limit on what all runs together spend in 24 hours. The zero Day has none.
type Day struct {
	Book  Book     // is kept without a limit too, since one may be set later
	Limit *float64 // in USD

	account account
}

// holdOfDay sets aside an amount within a range. It leaves half of what there is if it can, for
// other runs and in case this process dies.
func (l *Ledger) holdOfDay(ctx context.Context, least, most float64) (granted float64, err error) {
	d := &l.day
	if d.Book == nil || most == 0 {
		return most, nil
	}
	limit := math.Inf(1)
	if d.Limit != nil {
		limit = *d.Limit
	}
	granted, err = d.account.hold(ctx, d.Book, bid{
		limit: limit,
		least: least,
		share: func(_, free float64) float64 { return min(most, max(free/2, least)) },
		onWait: func() {
			l.warn("Waiting for the calls of other runs, which could use up the rest of limits.daily_cost.")
		},
	})
	if granted > 0 || err != nil {
		return granted, err
	}
	return 0, &Error{Kind: CostLimit, Daily: true, Message: fmt.Sprintf(
		"all runs of the last 24 hours count as $%.4f. One more call of a useful size could cost $%.4f, and so pass limits.daily_cost of %s. "+
			"Raise that, or wait: each call stops counting a day after it was made",
		d.account.spent, least, text.Budget(limit))}
}
