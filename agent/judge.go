package agent

import (
	"cmp"
	"slices"
	"time"

	"agentd/agent/event"
	"agentd/internal/text"
)

// A showing is what an attempt has to show when its work is over.
type showing struct {
	completed  bool
	withdrawn  bool // the user has stopped this very attempt
	outOfMoney bool
	checked    bool
	changed    bool // by more than what the checks leave behind
	weakened   []string
	files      int
	lines      *int // nil if they could not be counted
}

// passed reports whether the attempt can win. To change nothing settles nothing, even if the check is content.
func (s showing) passed() bool {
	return s.completed && s.checked && !s.withdrawn && len(s.weakened) == 0 && s.changed
}

// compare is negative if s is the better.
func (s showing) compare(other showing) int {
	prefer := func(has func(showing) bool) int {
		switch {
		case has(s) == has(other):
			return 0
		case has(s):
			return -1
		}
		return 1
	}
	byMerit := cmp.Or(
		prefer(func(s showing) bool { return !s.withdrawn }),
		prefer(func(s showing) bool { return len(s.weakened) == 0 }),
		prefer(func(s showing) bool { return s.changed }),
		prefer(showing.passed),
		prefer(func(s showing) bool { return s.checked }),
		prefer(func(s showing) bool { return s.lines != nil }),
	)
	if byMerit != 0 || s.lines == nil {
		return byMerit
	}
	return cmp.Or(cmp.Compare(*s.lines, *other.lines), cmp.Compare(s.files, other.files))
}

// leader returns the best of the attempts that wait, or nil. Of equals it is the first. phasesMu must be held.
func (c *Contest) leader() (best *attempt) {
	for _, at := range c.attempts {
		if at.phase == waiting && (best == nil || at.compare(best.showing) < 0) {
			best = at
		}
	}
	return best
}

// decide follows each change of a phase. phasesMu must be held.
func (c *Contest) decide() {
	leader := c.leader()
	c.limitRest(leader)
	c.stopUnaffordable()
	isOpen := slices.ContainsFunc(c.attempts, func(at *attempt) bool { return at.phase < waiting })
	for _, at := range c.attempts {
		switch {
		case at.phase != waiting:
		case at == leader && at.withdrawn && isOpen:
			at.release()
		case at == leader:
		case at.passed() && isOpen:
			// It would win after all, if the user stopped the leader or steered it astray.
		default:
			at.release()
		}
	}
	if leader != nil && leader.isLast() {
		leader.release()
	}
}

// limitRest stops the attempts that have yet to work once the leader has passed. Those at work may
// come up with a smaller diff, and get half as long again as the leader took. phasesMu must be held.
func (c *Contest) limitRest(leader *attempt) {
	if leader == nil || !leader.passed() {
		if c.grace != nil {
			c.grace.Stop()
			c.grace = nil
		}
		return
	}
	c.stopAll(unstarted, leader.name()+" had passed before this one's turn came")
	if c.grace != nil {
		return
	}
	grace := max(leader.took/2, c.agent.leastGrace)
	why := leader.name() + " had passed, and this one was not done " + text.Duration(grace.Round(time.Second)) + " later"
	var timer *time.Timer
	timer = time.AfterFunc(grace, func() {
		c.phasesMu.Lock()
		defer c.phasesMu.Unlock()
		if c.grace == timer {
			c.stopAll(working, why)
		}
	})
	c.grace = timer
}

// stopUnaffordable stops the attempts that have yet to work, once the money is gone for a model that is
// no dearer. phasesMu must be held.
func (c *Contest) stopUnaffordable() {
	for _, at := range c.attempts {
		rulesOut := func(other *attempt) bool { return other.outOfMoney && costsNoLess(at.model, other.model) }
		if at.phase == unstarted && !at.steered && slices.ContainsFunc(c.attempts, rulesOut) {
			at.cancel(&event.Ending{Stop: event.CostLimit, Detail: "the money was gone before this one's turn came"})
		}
	}
}

// claimTrial reports whether an attempt is to find out if the check passes without any change. That is
// the first to pass, so that it holds up none that is at work, and costs nothing if none passes.
func (c *Contest) claimTrial(at *attempt) bool {
	c.phasesMu.Lock()
	defer c.phasesMu.Unlock()
	if c.tried || !at.passed() {
		return false
	}
	c.tried = true
	return true
}

// stopAll stops the attempts that are in a phase, but for those that the user has sent back to work.
func (c *Contest) stopAll(in phase, why string) {
	for _, at := range c.attempts {
		if at.phase == in && !at.steered {
			at.cancel(&event.Ending{Stop: event.Cancelled, Detail: why})
		}
	}
}
