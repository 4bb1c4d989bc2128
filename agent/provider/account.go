package provider

import (
	"context"
	"log/slog"
	"time"
)

// A Book records what the calls of several runs cost, in all processes.
type Book interface {
	// Hold sets aside what decide returns, until Settle. Nobody else holds anything between the
	// two figures that decide is given and its answer. They are what the runs have spent, and
	// what other runs hold for calls that are under way.
	Hold(decide func(spent, held float64) float64) error
	// Settle puts the true cost in the place of what is held.
	Settle(usd float64) error
}

// An account is one run's dealings with a [Book].
type account struct {
	holding bool
	spent   float64 // by all runs, when it last looked
}

// A bid is what a call wants of a limit that several runs share.
type bid struct {
	limit, least float64
	// share returns what to take, if so much is not spent, and so much of that is not held either.
	share  func(unspent, free float64) float64
	onWait func() // once the wait is long enough to be noticed
}

// hold sets aside a share, and returns it, or 0 if the limit is as good as spent. If only the calls
// of other runs stand in the way, it waits for them, since they will cost far less than they hold.
func (a *account) hold(ctx context.Context, book Book, b bid) (granted float64, err error) {
	const quietTries = 20
	for try := 0; ; try++ {
		err := book.Hold(func(spent, held float64) float64 {
			a.spent = spent
			if free := b.limit - spent - held; free >= b.least {
				granted = b.share(b.limit-spent, free)
			}
			return granted
		})
		switch {
		case err != nil:
			return 0, err
		case granted > 0:
			a.holding = true
			return granted, nil
		case b.limit-a.spent <= b.least:
			return 0, nil
		case try == quietTries:
			b.onWait()
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return 0, err
		}
	}
}

// settle leaves the worst case in the book if that cannot be written.
func (a *account) settle(book Book, usd float64) {
	if book == nil || !a.holding && usd == 0 {
		return
	}
	a.holding = false
	if err := book.Settle(usd); err != nil {
		slog.Warn("a call's cost could not be recorded", "error", err)
	}
}
