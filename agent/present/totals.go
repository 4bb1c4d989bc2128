package present

import (
	"fmt"

	"agentd/agent/event"
	"agentd/internal/text"
)

// Totals are what a session has used.
type Totals struct {
	Session Total `json:"session"`
	Run     Total `json:"run"` // the one that is going, or else the last
}

// A Total is tokens and money, as figures and in words.
type Total struct {
	Input     int      `json:"input"`
	Output    int      `json:"output"`
	Cost      *float64 `json:"cost"` // in USD; nil if the price is unknown
	Estimated bool     `json:"estimated,omitempty"`
	Money     string   `json:"money"` // empty if the cost is nothing or unknown
	Text      string   `json:"text"`
}

func init() {
	on(func(p *Presenter, e event.Spending) { p.last.spending = e })
}

func (p *Presenter) totals() Totals {
	session := p.earlier
	if p.run != nil {
		session = session.Plus(p.last.spending)
	}
	return Totals{Session: totalOf(session), Run: totalOf(p.last.spending)}
}

func totalOf(s event.Spending) Total {
	total := Total{Input: s.Usage.PromptTokens, Output: s.Usage.CompletionTokens, Cost: s.Cost, Estimated: s.Estimated, Money: money(s)}
	total.Text = text.Join(" · ", tokens(total.Input+total.Output), total.Money)
	return total
}

// tokens returns a count in little room, or "" for none.
func tokens(count int) string {
	switch {
	case count == 0:
		return ""
	case count < 1000:
		return text.Count(count, "token")
	case count < 1_000_000:
		return fmt.Sprintf("%.1fk tokens", float64(count)/1e3)
	}
	return fmt.Sprintf("%.1fM tokens", float64(count)/1e6)
}

// money returns a cost, or "" if it is nothing or unknown. An estimate is on the high side, and says so.
func money(s event.Spending) string {
	switch {
	case s.Dollars() == 0:
		return ""
	case s.Estimated:
		return "at most " + text.Dollars(s.Dollars())
	}
	return text.Dollars(s.Dollars())
}

// Discarded returns the count of discarded replies, with what they used.
func Discarded(d event.Discarded) string {
	if d.Count == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%s)", d.Count, text.Join(", ", tokens(d.PromptTokens+d.CompletionTokens), money(event.Spending{Cost: &d.Cost})))
}
