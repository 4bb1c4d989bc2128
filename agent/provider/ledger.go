package provider

import (
	"context"
	"fmt"

	"agentd/internal/text"
)

// A Ledger keeps a run's spending under its ceiling, and that of all runs under the day's.
type Ledger struct {
	price   price
	ceiling float64
	day     Day
	pool    Pool
	warn    func(string) // hears of a long wait for money

	spent            float64
	used             Usage   // as reported
	lastBill         float64 // the last that the provider reported
	last, beforeLast pastCall
	markup           float64 // by which bills have shown that the price must be multiplied

	billed  bool // the provider has reported a cost
	guessed bool // the cost of some call came from neither a bill nor reported usage at a known price
}

// A pastCall is what had to be left for a call, and what it cost.
type pastCall struct{ need, cost float64 }

func newLedger(p price, ceiling float64) *Ledger {
	return &Ledger{price: p, ceiling: ceiling, markup: 1, warn: func(string) {}}
}

// Spent returns the run's cost in USD, or nil if the price is unknown and there is no bill.
func (l *Ledger) Spent() *float64 {
	if l.price.assumed && !l.billed {
		return nil
	}
	return new(l.spent)
}

// Counted returns what counts against the ceiling, also if the price is only assumed.
func (l *Ledger) Counted() float64 { return l.spent }

// Estimated reports whether any part of [Ledger.Spent] was counted at its worst or guessed,
// as for a stream that was cut or stopped.
func (l *Ledger) Estimated() bool { return l.guessed && l.Spent() != nil }

// Assumption returns in words the price that is assumed, or "" if the true one is known.
func (l *Ledger) Assumption() string {
	if !l.price.assumed {
		return ""
	}
	tier := l.price.tiers[0]
	return fmt.Sprintf("a cautious $%g and $%g a million tokens", tier.Input, tier.Output)
}

// Used returns the tokens of all calls, as far as they were reported.
func (l *Ledger) Used() Usage { return l.used }

// Affords reports whether so many more calls like the last two would be admitted, if the prompt
// grows twice more as it last did. One dear reply is taken for no rule.
func (l *Ledger) Affords(calls int) bool {
	usual := l.last.cost
	growth := 0.0
	if l.beforeLast != (pastCall{}) {
		usual = min(usual, l.beforeLast.cost)
		growth = 2 * max(l.last.need-l.beforeLast.need, 0)
	}
	return l.ceiling-l.spent-l.pool.others >= float64(calls-1)*usual+max(l.last.need, usual)+float64(calls)*growth
}

// Raise allows usd more from here on.
func (l *Ledger) Raise(usd float64) { l.ceiling = max(l.ceiling, l.spent) + usd }

// Overdrawn returns an error if a call that cost more than it could have has passed the ceiling.
func (l *Ledger) Overdrawn() error {
	const rounding = 1e-12
	if l.spent <= l.ceiling+rounding {
		return nil
	}
	return &Error{Kind: CostLimit, Message: fmt.Sprintf("%s, more than could be foreseen, and its limit is %s", l.standing(), text.Budget(l.ceiling))}
}

// standing says what the run has cost.
func (l *Ledger) standing() string {
	if l.Spent() == nil {
		return fmt.Sprintf("at %s, since the model's price is unknown, the run counts as $%.4f", l.Assumption(), l.spent)
	}
	return fmt.Sprintf("the run has cost $%.4f", l.spent)
}

// A demand is the tokens that a call asks for.
type demand struct {
	prompt int // at most
	output int // as much as it would like
	useful int // the least output with which it is worth making
	// sparing is set if the call counts at its very worst when it is cut, and so must leave some of the budget.
	sparing bool
}

// A reservation is the most tokens that a call can use.
type reservation struct {
	prompt, output int
	need           float64 // the least that had to be left
}

// reserve admits a call with as much output as is affordable. [Ledger.settle] or [Ledger.release] must follow.
func (l *Ledger) reserve(ctx context.Context, d demand) (reservation, error) {
	d.useful = min(d.useful, d.output)
	least := l.worst(d.prompt, d.useful)
	if l.price.assumed {
		least = max(least, l.lastBill)
	}
	most := max(l.worst(d.prompt, d.output), least)
	left := l.ceiling - l.spent
	if left < least {
		return reservation{}, &Error{Kind: CostLimit, Message: fmt.Sprintf(
			"%s. One more call of a useful size (%d tokens of reply) could cost $%.4f, and so pass its limit of %s",
			l.standing(), d.useful, least, text.Budget(l.ceiling))}
	}
	if d.sparing {
		left = max(left/2, least)
	}
	granted, err := l.holdOfPool(ctx, least, min(most, left))
	if err == nil {
		granted, err = l.holdOfDay(ctx, least, granted)
	}
	if err != nil {
		l.release()
		return reservation{}, err
	}
	if granted < l.worst(d.prompt, d.output) {
		perToken := l.worst(d.prompt, 1) - l.worst(d.prompt, 0)
		d.output = max(int((granted-l.worst(d.prompt, 0))/perToken), d.useful)
	}
	return reservation{prompt: d.prompt, output: d.output, need: least}, nil
}

func (l *Ledger) worst(prompt, output int) float64 { return l.markup * l.price.worst(prompt, output) }

// release ends the reservation of a call that the server did not take.
func (l *Ledger) release() { l.enter(0) }

// enter puts a call's cost in the books that other runs share, in the place of what it held there.
func (l *Ledger) enter(usd float64) {
	l.day.account.settle(l.day.Book, usd)
	l.pool.account.settle(l.pool.Book, usd)
}

// settle pays for a call that generated so many tokens at most, and returns its cost, or 0 if
// that is unknown. What was not reported, as when a stream is cut, counts at its worst.
func (l *Ledger) settle(r reservation, usage Usage, mostGenerated int, finished bool) float64 {
	if usage.usable() {
		l.used.addTokens(usage)
	}
	mostGenerated = min(mostGenerated, r.output)
	exact := usage.usable() && !l.price.assumed
	if !finished && usage.Completion < mostGenerated {
		usage.Completion = mostGenerated
		exact = false
	}

	var cost float64
	switch {
	case usage.Cost != nil && *usage.Cost >= 0:
		cost = *usage.Cost
		exact = true
		l.noteBill(cost, r, usage)
	case usage.usable():
		cost = l.price.of(usage)
	default:
		cost = l.price.worst(r.prompt, mostGenerated)
	}
	if usage.Cost == nil {
		l.markup = max(l.markup, 1) // bills cannot be counted on
	}
	l.guessed = l.guessed || (!exact && cost > 0)
	l.spent += cost
	l.beforeLast = l.last
	l.last = pastCall{need: r.need, cost: cost}
	l.enter(cost)
	if l.Spent() == nil {
		return 0
	}
	return cost
}

// noteBill makes later reservations dearer if a bill was above the worst that our price allows.
// An assumed price gives way to the bills altogether.
func (l *Ledger) noteBill(bill float64, r reservation, usage Usage) {
	// A gateway also bills 0 when it knows no price either.
	if l.price.assumed && usage.usable() && bill > 0 {
		// The margin is for a call with another mix of input and output, and the cache may have
		// made this one as good as free.
		const margin = 2
		fresh := Usage{Prompt: max(usage.Prompt-usage.Cached, 1), Completion: usage.Completion}
		share := min(margin*bill/l.price.of(fresh), 1)
		if l.lastBill > 0 {
			share = max(share, l.markup)
		}
		l.markup = share
	}
	l.billed = true
	l.lastBill = bill
	worst := l.price.worst(max(usage.Prompt, r.prompt), max(usage.Completion, r.output))
	if worst > 0 {
		l.markup = max(l.markup, bill/worst)
	}
}
