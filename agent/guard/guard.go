// Package guard owns the judgement of whether a run is making progress. It is pure: observations
// go in, and verdicts come out.
//
// It compares not only calls, but their results and the state of the workspace. A
// test that fails again after a new edit is work; with no edit between, it is a loop.
package guard

import (
	"cmp"
	"time"
)

// Limits are the guard's thresholds.
type Limits struct {
	Loop
	Tools map[string]Loop // for some tools; a zero field is as for the rest

	Exploration int           // exploring calls, with no edit or check, that earn one warning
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

// A Kind of trouble.
type Kind string

// The kinds. All but the last two are loops.
const (
	Repeat     Kind = "repeat"
	Cycle      Kind = "cycle"
	ToAndFro   Kind = "to_and_fro"
	SameError  Kind = "same_error"
	SameTarget Kind = "same_target"
	SameStatus Kind = "same_status"
	Exploring  Kind = "exploring"
	Checkpoint Kind = "checkpoint"
)

// A Level says what to do about trouble.
type Level int

// The levels, as they escalate.
const (
	Fine Level = iota
	Warn
	Block
	Stuck
)

// A Verdict is the guard's opinion of a call. The zero Verdict is no objection.
type Verdict struct {
	Level   Level
	Kind    Kind
	Tool    string
	Count   int
	Length  int  // of a cycle, in calls
	Failing bool // it is a loop of failures, not of successes
	Since   int  // the step at which a loop began
	New     bool // it starts an episode, of which the user has not heard yet
}

// IsLoop reports whether the verdict is about going in circles, and not only about
// exploring for long.
func (v Verdict) IsLoop() bool { return v.Level > Fine && v.Kind != Exploring && v.Kind != Checkpoint }

// A Guard watches one session. Its memory is bounded.
type Guard struct {
	limits    Limits
	loops     loops
	stall     stall
	waited    time.Duration
	sinceLoop int  // calls since the last warning of a loop
	inEpisode bool // a loop has been warned of, and may not be over
}

// New returns a guard.
func New(limits Limits) *Guard {
	g := &Guard{limits: limits}
	g.Reset()
	return g
}

// Reset starts every streak again. That is for a message from the user, and never for
// one of agentd's own, which would hide a loop.
func (g *Guard) Reset() {
	*g = Guard{limits: g.limits, loops: loops{size: g.limits.callsKept()}}
}

// callsKept returns how many calls the guard must remember for the highest limit to be reached.
func (l Limits) callsKept() int {
	const callsPerRound = 16
	const most = 4096
	rounds := max(l.Limit, l.Repeats)
	for _, own := range l.Tools {
		rounds = max(rounds, own.Limit, own.Repeats)
	}
	return min(callsPerRound*(rounds+1), most)
}

// Reprieve lets the run go on after it was stuck, with its loop still blocked.
func (g *Guard) Reprieve() {
	g.loops.blockedAt = 0
	g.loops.warnedAt = 0
}

// Disturb says that someone else has changed the workspace, so that a check may now
// have a reason to be run again.
func (g *Guard) Disturb() { g.loops.outside++ }

func (g *Guard) loopLimits(tool string) Loop {
	own := g.limits.Tools[tool]
	l := Loop{Repeats: cmp.Or(own.Repeats, g.limits.Repeats), Limit: cmp.Or(own.Limit, g.limits.Limit)}
	if own.Limit == 0 {
		l.Limit = max(l.Limit, l.Repeats)
	}
	return l
}

// Check says, before a call runs, whether it is past its limit: the level is then
// Block, or Stuck if the model has been blocked before. Only the observation's Step,
// Tool, Class and Call are used. It changes nothing.
func (g *Guard) Check(o Observation) Verdict {
	v := g.loops.check(o, g.loopLimits(o.Tool))
	v.New = v.Level > Fine && !g.inEpisode
	return v
}

// Observe judges a finished or blocked call in the light of those before it.
func (g *Guard) Observe(o Observation) Verdict {
	if o.Blocked {
		g.loops.block(o)
		g.noteLoop()
		return Verdict{}
	}
	if o.Change != 0 {
		g.waited = 0
	}
	g.waited += o.Waited
	// While the agent waits on purpose, the world is taken to move on.
	if o.Waited > 0 && g.waited <= g.limits.Patience {
		g.loops.time++
		g.stall = stall{}
	}
	v, polling := g.loops.observe(o, g.loopLimits(o.Tool))
	limits := g.limits
	limits.Looks = max(limits.Looks, g.limits.Tools[o.Tool].Repeats)
	stalled := g.stall.observe(o, polling, limits) // it counts the call even if a loop is what is reported
	if v.Level == Fine {
		v = stalled
	}
	switch {
	case v.IsLoop():
		v.New = !g.inEpisode
		g.noteLoop()
	case g.sinceLoop < longestCycle:
		g.sinceLoop++
	default:
		g.inEpisode = false
	}
	return v
}

func (g *Guard) noteLoop() {
	g.sinceLoop = 0
	g.inEpisode = true
}
