package provider

import (
	"fmt"

	"agentd/internal/text"
)

// leastOutput is the fewest output tokens for which a call is worth making.
const leastOutput = 256

// A Ledger keeps a run's spending under its ceiling.
type Ledger struct {
	price   *price // nil if unknown
	ceiling float64
	onPaid  func(total float64)

	spent    float64
	used     Usage   // as reported
	lastCost float64 // of the last call
	markup   float64 // the most by which a bill has been above our price

	billed  bool // the provider has reported a cost
	guessed bool // the cost of some call came from neither a bill nor reported usage
}

func newLedger(p *price, ceiling float64) *Ledger {
	return &Ledger{price: p, ceiling: ceiling, markup: 1}
}

// Spent returns the run's cost in USD, or nil if the price is unknown.
func (l *Ledger) Spent() *float64 {
	if !l.billed && l.price == nil && l.spent == 0 {
		return nil
	}
	return new(l.spent)
}

// Estimated reports whether any part of [Ledger.Spent] was counted at its worst or guessed,
// as for a stream that was cut or stopped.
func (l *Ledger) Estimated() bool { return l.guessed && l.Spent() != nil }

// Priced reports whether a call's cost can be foreseen, which the ceiling needs.
func (l *Ledger) Priced() bool { return l.price != nil }

// Used returns the tokens of all calls, as far as they were reported.
func (l *Ledger) Used() Usage { return l.used }

// Raise allows usd more from here on.
func (l *Ledger) Raise(usd float64) { l.ceiling = max(l.ceiling, l.spent) + usd }

// Overdrawn returns an error if a bill above the known prices has passed the ceiling.
func (l *Ledger) Overdrawn() error {
	const rounding = 1e-12
	if l.spent <= l.ceiling+rounding {
		return nil
	}
	return &Error{Kind: CostLimit, Message: fmt.Sprintf("the provider has billed $%.4f, more than could be foreseen, and the limit is %s", l.spent, text.Budget(l.ceiling))}
}

// A reservation is the most tokens that a call can use.
type reservation struct{ prompt, output int }

// reserve admits a request of at most so many tokens, with as much of the wanted
// output as is affordable.
func (l *Ledger) reserve(prompt, wantedOutput int) (reservation, error) {
	output := wantedOutput
	left := l.ceiling - l.spent
	if l.price == nil {
		left -= l.lastCost // the last bill is all there is to go by
	} else {
		left -= l.markup * l.price.worst(prompt, 0)
		perToken := l.markup * l.price.perOutputToken(prompt)
		if perToken > 0 && left < perToken*float64(wantedOutput) {
			output = int(left / perToken)
		}
	}
	if left < 0 || output < min(leastOutput, wantedOutput) {
		return reservation{}, &Error{Kind: CostLimit, Message: fmt.Sprintf("the run has cost $%.4f, and one more call could pass its limit of %s", l.spent, text.Budget(l.ceiling))}
	}
	return reservation{prompt: prompt, output: output}, nil
}

// settle pays for a call that generated so many tokens at most, and returns its cost. What
// was not reported, as when a stream is cut, counts at its worst.
func (l *Ledger) settle(r reservation, usage Usage, mostGenerated int, finished bool) float64 {
	if usage.usable() {
		l.used.addTokens(usage)
	}
	mostGenerated = min(mostGenerated, r.output)
	exact := usage.usable()
	if !finished && usage.Completion < mostGenerated {
		usage.Completion = mostGenerated
		exact = false
	}

	var cost float64
	switch {
	case usage.Cost != nil && *usage.Cost >= 0:
		cost = *usage.Cost
		l.noteBill(cost, r, usage)
	case l.price == nil:
		l.guessed = true // it counts as nothing beside the calls that had a bill
	case usage.usable():
		cost = l.price.of(usage)
		l.guessed = l.guessed || (!exact && cost > 0)
	default:
		cost = l.price.worst(r.prompt, mostGenerated)
		l.guessed = l.guessed || cost > 0
	}

	l.spent += cost
	l.lastCost = cost
	if cost > 0 && l.onPaid != nil {
		l.onPaid(l.spent)
	}
	return cost
}

// noteBill makes later reservations dearer if a bill was above the worst that our price allows.
func (l *Ledger) noteBill(bill float64, r reservation, usage Usage) {
	l.billed = true
	if l.price == nil {
		return
	}
	worst := l.price.worst(max(usage.Prompt, r.prompt), max(usage.Completion, r.output))
	if worst > 0 {
		l.markup = max(l.markup, bill/worst)
	}
}
