package provider

import (
	"context"
	"fmt"

	"agentd/internal/text"
)

// A Pool makes a run's budget that of all the attempts at its task together. With the zero Pool, the run has it alone.
type Pool struct {
	Book   Book
	AtOnce int // so many of them can be at work

	account account
	others  float64 // what the other attempts had spent at this one's last call
	warned  bool
}

// holdOfPool sets aside an amount within a range. If it can, it leaves as much for each attempt that
// may be at work, and once more: if this process dies, all that is held counts as spent.
func (l *Ledger) holdOfPool(ctx context.Context, least, most float64) (granted float64, err error) {
	p := &l.pool
	if p.Book == nil || most == 0 {
		return most, nil
	}
	granted, err = p.account.hold(ctx, p.Book, bid{
		limit:  l.ceiling,
		least:  least,
		share:  func(unspent, free float64) float64 { return min(most, free, max(unspent/float64(p.AtOnce+1), least)) },
		onWait: func() { p.warnOnce(l.warn) },
	})
	p.others = max(p.account.spent-l.spent, 0)
	if granted > 0 || err != nil {
		return granted, err
	}
	return 0, &Error{Kind: CostLimit, Message: fmt.Sprintf(
		"the attempts together count as $%.4f. One more call of a useful size could cost $%.4f, and so pass their limit of %s",
		p.account.spent, least, text.Budget(l.ceiling))}
}

// warnOnce tells of a wait only once, since on a small budget the attempts take turns at every step.
func (p *Pool) warnOnce(warn func(string)) {
	if !p.warned {
		p.warned = true
		warn("Waiting for the calls of the other attempts, which could use up the rest of auto.cost.")
	}
}

// SpentByOthers returns what the other attempts have taken of the budget, as of this one's last call.
func (l *Ledger) SpentByOthers() float64 { return l.pool.others }
