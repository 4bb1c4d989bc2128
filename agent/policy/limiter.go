package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/text"
)

// A Limiter holds each tool of one run to two rates. A sliding window has the user
// asked when a tool changes things unusually often. A token bucket refuses calls.
type Limiter struct {
	usual  config.Rate
	others map[string]config.Rate
	tools  map[string]*limit
}

type limit struct {
	config.Rate
	bucket  *rate.Limiter
	changes []time.Time // within the window, oldest first
}

// NewLimiter returns a limiter with the usual rate, and others for some tools.
func NewLimiter(usual config.Rate, others map[string]config.Rate) *Limiter {
	return &Limiter{usual: usual, others: others, tools: map[string]*limit{}}
}

func (l *Limiter) rateOf(tool string) config.Rate {
	own := l.others[tool]
	return config.Rate{
		Changes:   cmp.Or(own.Changes, l.usual.Changes),
		Window:    cmp.Or(own.Window, l.usual.Window),
		Burst:     cmp.Or(own.Burst, l.usual.Burst),
		PerSecond: cmp.Or(own.PerSecond, l.usual.PerSecond),
	}
}

// currentLimit returns a tool's limit, with its window moved up to now.
func (l *Limiter) currentLimit(tool string) *limit {
	t := l.tools[tool]
	if t == nil {
		t = &limit{Rate: l.rateOf(tool)}
		t.bucket = rate.NewLimiter(rate.Limit(t.PerSecond), t.Burst)
		l.tools[tool] = t
	}
	for len(t.changes) > 0 && time.Since(t.changes[0]) >= t.Window {
		t.changes = t.changes[1:]
	}
	return t
}

// Review adds a need to a decision if the tool's window is full. It consumes nothing.
func (l *Limiter) Review(tool string, d *Decision) {
	t := l.currentLimit(tool)
	if d.ReadOnly || len(t.changes) < t.Changes {
		return
	}
	reason := fmt.Sprintf("%s has been called %d times within %s, which is unusually often", tool, len(t.changes), text.Duration(t.Window))
	d.needGrant(reason, permission.Rate, tool)
}

// Take counts a call that is about to run, or refuses it. A yes to a full window
// starts a new one, so that the user is not asked again at the very next call.
func (l *Limiter) Take(tool string, d Decision) error {
	t := l.currentLimit(tool)
	if !t.bucket.Allow() {
		return fault.New(fault.RateLimited, "%s is called more than %g times a second. Do other work first, or do more in each call", tool, t.PerSecond)
	}
	if slices.ContainsFunc(d.Needs, func(n permission.Need) bool { return n.Grant.Kind == permission.Rate }) {
		t.changes = nil
	}
	if !d.ReadOnly {
		t.changes = append(t.changes, time.Now())
	}
	return nil
}
