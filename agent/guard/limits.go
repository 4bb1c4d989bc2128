package guard

import (
	"cmp"
	"time"
)

// Limits are the guard's thresholds.
type Limits struct {
	Loop
	Tools map[string]Loop // for some tools; a zero field is as for the rest

	Exploration int           // exploring calls, with no edit or check, that earn one piece of advice
	Checkpoint  int           // and from which on every result asks for a checkpoint
	Looks       int           // looks in a row at one unchanged target
	Status      int           // identical looks at git
	Patience    time.Duration // of waiting on purpose, before that counts as repeating
}

// Loop is how often the same thing may happen.
type Loop struct {
	Repeats int // that earn a warning
	Limit   int // after which the call is blocked
}

// of returns the limits for one tool.
func (l Limits) of(tool string) Loop {
	own := l.Tools[tool]
	loop := Loop{Repeats: cmp.Or(own.Repeats, l.Repeats), Limit: cmp.Or(own.Limit, l.Limit)}
	if own.Limit == 0 {
		loop.Limit = max(loop.Limit, loop.Repeats)
	}
	return loop
}

// patience is the time that the agent has waited on purpose since it last changed anything.
type patience time.Duration

// admits takes in a call, and reports whether it is a wait within the limit.
func (p *patience) admits(o Observation, limit time.Duration) bool {
	if o.Change != 0 && !o.Failed {
		*p = 0
	}
	*p += patience(o.Waited)
	return o.Waited > 0 && time.Duration(*p) <= limit
}
