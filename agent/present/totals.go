package present

import (
	"cmp"
	"fmt"
	"strings"

	"agentd/agent/event"
	"agentd/internal/text"
)

// Totals are what a session has used.
type Totals struct {
	Session Total `json:"session"`
	Run     Total `json:"run"` // the one that is going, or else the last

	Context *Context `json:"context,omitempty"` // nil until the model has answered
}

// A Context says how full the model's context is. It is replaced, and never changed.
type Context struct {
	Tokens  int    `json:"tokens"`
	Limit   int    `json:"limit"`
	Percent int    `json:"percent"`
	Text    string `json:"text"`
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
	on(func(p *Presenter, e event.Spending) {
		p.last.spending = e
		if e.Context != nil && e.Context.Limit > 0 {
			p.context = contextOf(*e.Context)
		}
	})
}

func contextOf(f event.Fullness) *Context {
	percent := min((100*f.Tokens+f.Limit-1)/f.Limit, 100) // rounded up, so that it is never nothing
	return &Context{Tokens: f.Tokens, Limit: f.Limit, Percent: percent, Text: fmt.Sprintf("%d%% of context", percent)}
}

// Account returns the totals in full, a line for each.
func (t Totals) Account() string {
	lines := []string{"This session: " + t.Session.account(), "The last run: " + t.Run.account()}
	if c := t.Context; c != nil {
		lines = append(lines, fmt.Sprintf("Context: %s of %s (%d%%)", tokens(c.Tokens), tokens(c.Limit), c.Percent))
	}
	return strings.Join(lines, "\n")
}

func (t Total) account() string {
	if t.Input+t.Output == 0 && t.Money == "" {
		return "nothing used"
	}
	cost := cmp.Or(t.Money, "no cost")
	if t.Cost == nil {
		cost = "cost unknown"
	}
	return fmt.Sprintf("%s, %s in, %s out", cost, cmp.Or(tokens(t.Input), "no tokens"), cmp.Or(tokens(t.Output), "no tokens"))
}

func (p *Presenter) totals() Totals {
	session := p.earlier
	if p.run != nil {
		session = session.Plus(p.last.spending)
	}
	return Totals{Session: totalOf(session), Run: totalOf(p.last.spending), Context: p.context}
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
