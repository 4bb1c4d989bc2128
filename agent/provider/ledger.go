package provider

import "fmt"

// leastOutput is the fewest output tokens for which a call is worth making.
const leastOutput = 256

// Usage is what the provider says that a call used. It is stored in this form.
type Usage struct {
	Prompt     int      `json:"prompt_tokens"`     // the cached ones and those written to the cache included
	Completion int      `json:"completion_tokens"` // the reasoning included
	Cached     int      `json:"cached_tokens,omitempty"`
	CacheWrite int      `json:"cache_write_tokens,omitempty"`
	Reasoning  int      `json:"reasoning_tokens,omitempty"`
	Cost       *float64 `json:"cost,omitempty"` // in USD, from the few that report it
}

func (u Usage) usable() bool {
	return u.Prompt > 0 && min(u.Completion, u.Cached, u.CacheWrite, u.Reasoning) >= 0 && u.Cached+u.CacheWrite <= u.Prompt && max(u.Prompt, u.Completion) < 1<<31
}

// A Ledger keeps a run's spending under its ceiling.
type Ledger struct {
	price   *price // nil if unknown
	ceiling float64
	spent   float64
	used    Usage   // as reported
	billed  bool    // the provider has reported a cost
	markup  float64 // the most by which a bill has been above our price
	last    float64 // the cost of the last call
	paid    func(total float64)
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

// Priced reports whether a call's cost can be foreseen, which the ceiling needs.
func (l *Ledger) Priced() bool { return l.price != nil }

// Used returns the tokens of all calls, as far as they were reported.
func (l *Ledger) Used() Usage { return l.used }

// Raise allows usd more from here on.
func (l *Ledger) Raise(usd float64) { l.ceiling = max(l.ceiling, l.spent) + usd }

// Overdrawn returns an error if a bill above the known prices has passed the ceiling.
func (l *Ledger) Overdrawn() error {
	if l.spent <= l.ceiling+1e-12 {
		return nil
	}
	return &Error{Kind: CostLimit, Message: fmt.Sprintf("the provider has billed $%.4f, more than could be foreseen, and the limit is $%.2f", l.spent, l.ceiling)}
}

// A reservation is the most tokens that a call can use.
type reservation struct{ prompt, output int }

// reserve admits a request of at most so many tokens, with as much of the wanted
// output as is affordable. With no price, all there is to go by is the last bill.
func (l *Ledger) reserve(prompt, output int) (reservation, error) {
	r, left := reservation{prompt, output}, l.ceiling-l.spent
	if p := l.price; p == nil {
		left -= l.last
	} else {
		left -= l.markup * p.worst(prompt, 0)
		if each := l.markup * (p.worst(prompt, 1e6) - p.worst(prompt, 0)) / 1e6; each > 0 && left < each*float64(output) {
			r.output = int(left / each)
		}
	}
	if left < 0 || r.output < min(leastOutput, output) {
		return r, &Error{Kind: CostLimit, Message: fmt.Sprintf("the run has cost $%.4f, and one more call could pass its limit of $%.2f", l.spent, l.ceiling)}
	}
	return r, nil
}

// settle pays for a call that generated so many tokens at most, and returns its cost. What
// was not reported, as when a stream is cut, counts at its worst.
func (l *Ledger) settle(r reservation, usage Usage, generated int, finished bool) (cost float64) {
	if usage.usable() {
		u := &l.used
		u.Prompt, u.Completion, u.Cached, u.Reasoning = u.Prompt+usage.Prompt, u.Completion+usage.Completion, u.Cached+usage.Cached, u.Reasoning+usage.Reasoning
	}
	if !finished {
		usage.Completion = max(usage.Completion, min(generated, r.output))
	}
	switch {
	case l.price == nil:
	case usage.usable():
		cost = l.price.of(usage)
	default:
		cost = l.price.worst(r.prompt, min(generated, r.output))
	}
	if usage.Cost != nil && *usage.Cost >= 0 {
		if cost > 0 {
			l.markup = max(l.markup, *usage.Cost/l.price.worst(max(usage.Prompt, r.prompt), max(usage.Completion, r.output)))
		}
		cost, l.billed = *usage.Cost, true
	}
	if l.spent, l.last = l.spent+cost, cost; cost > 0 && l.paid != nil {
		l.paid(l.spent)
	}
	return cost
}
