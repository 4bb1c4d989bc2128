package guard

// An alarm is the step at which the model was first warned of a stall or a streak.
type alarm int

// raise returns the level for a call that has run, given the one that its count calls for.
func (g *Guard) raise(warnedAt *alarm, level Level) Level {
	if int(*warnedAt) <= g.reprievedAt {
		*warnedAt = alarm(g.stalls.step)
	}
	if level == Stuck && int(*warnedAt) <= g.stalls.barrenAt {
		return Stuck
	}
	return Warn
}

// An episode is warnings that follow one another closely, of which the user hears once.
type episode struct {
	isOpen    bool
	since     int // the step at which the earliest of its loops began
	quiet     int // calls since the last warning
	blockedAt int // the step of the first call that was blocked, if its loop goes on
	unblocked int // calls that have run since the last one that was blocked
}

// place returns a verdict on a loop as a part of the episode.
func (e *episode) place(v Verdict) Verdict {
	v.New = !e.isOpen
	if e.isOpen && e.since > 0 {
		v.Since = min(v.Since, e.since)
	}
	return v
}

// add takes in the verdict on a call that has run.
func (e *episode) add(v Verdict) {
	e.unblocked++
	if e.unblocked > 4*near {
		e.blockedAt = 0
	}
	e.quiet++
	switch {
	case v.IsLoop():
		e.isOpen = true
		e.quiet = 0
		e.since = v.Since
	case e.quiet > near:
		e.isOpen = false
	}
}

// block takes in a call that was not run.
func (e *episode) block(step int) {
	e.isOpen = true
	e.quiet = 0
	e.unblocked = 0
	if e.blockedAt == 0 {
		e.blockedAt = step
	}
}
