// Package guard owns the judgement of whether a run is making progress. It is pure: observations
// go in, and verdicts come out.
//
// It asks one question of each call: did it bring anything new? A memory answers that, in
// novelty.go. Two things are counted from the answers. A stall is the steps and the money since
// the last progress, and catches any waste, whatever it looks like. A streak is the times that one
// thing has not moved, and catches the common kinds sooner.
package guard

// A Guard watches one session, from the user's last message on.
type Guard struct {
	limits Limits

	memory      memory
	stalls      stalls
	streaks     map[Digest]*streak
	exploration exploration
	episode     episode
	patience    patience

	changedAt   int // the step of the last change
	reprievedAt int // and of the last reprieve
}

// New returns a guard.
func New(limits Limits) *Guard {
	return &Guard{limits: limits, memory: newMemory(), streaks: map[Digest]*streak{}}
}

// Reset forgets all. That is for a message from the user, and never for one of agentd's own,
// which would hide a loop.
func (g *Guard) Reset() { *g = *New(g.limits) }

// Reprieve lets the run go on after it was stuck, with its loop still blocked.
func (g *Guard) Reprieve() {
	g.episode.blockedAt = 0
	g.reprievedAt = g.stalls.step
}

// Disturb says that someone else has changed the workspace, so that a check may now
// have a reason to be run again.
func (g *Guard) Disturb() { g.memory.world.outside++ }

// Check says, before a call runs, whether it is past its limit: the level is then
// Block, or Stuck if the model has been blocked before. It changes nothing.
func (g *Guard) Check(intent Observation) Verdict {
	// What the call will turn out to be is not known yet, so its last time says.
	last, isRerun := g.memory.last[intent.identity()]
	if !isRerun {
		return Verdict{}
	}
	v := g.foresee(last)
	if v.Level < Block {
		return Verdict{}
	}
	v.Level = Block
	if blockedAt := g.episode.blockedAt; 0 < blockedAt && blockedAt <= g.stalls.lastBarren(intent.Step) {
		v.Level = Stuck
	}
	return g.complete(v, last.Observation)
}

// foresee returns the verdict on making a call once more.
func (g *Guard) foresee(last pastCall) Verdict {
	for _, same := range g.samenesses(last.Observation, g.memory.world.files) {
		if s := g.streakOf(same); same.blocks && s != nil && s.count >= g.limits.of(last.Tool).Limit {
			return Verdict{Level: Block, Kind: same.kind, Count: s.count, Since: s.since}
		}
	}
	if stall := &g.stalls.present; last.world == g.memory.world && last.Step >= stall.since {
		return stall.verdict(last.Budget)
	}
	return Verdict{}
}

// Observe judges a finished or blocked call in the light of those before it.
func (g *Guard) Observe(o Observation) Verdict {
	limit := g.limits.of(o.Tool)
	if o.Blocked {
		g.stalls.add(o, neutral, limit)
		g.episode.block(o.Step)
		return Verdict{}
	}
	isWaiting := g.patience.admits(o, g.limits.Patience)
	if isWaiting { // the world is taken to move on meanwhile
		g.memory.world.waits++
		g.exploration = exploration{}
	}

	o = g.memory.essence(o)
	last, isRerun := g.memory.last[o.identity()]
	filesBefore := g.memory.world.files
	brought := g.memory.weigh(o)
	if isWaiting {
		brought = progress
	}
	g.stalls.add(o, brought, limit)

	var v Verdict
	for _, same := range g.samenesses(o, filesBefore) {
		v = graver(v, g.extend(same, o))
	}
	if brought < progress {
		v = graver(v, g.judgeStall(o))
	}
	limits := g.limits
	limits.Looks = max(limits.Looks, g.limits.Tools[o.Tool].Repeats)
	v = graver(v, g.exploration.observe(o, isRerun && last.Result != o.Result, limits))

	if o.Change != 0 {
		g.changedAt = o.Step
	}
	v = g.complete(v, o)
	g.episode.add(v)
	return v
}

func (g *Guard) judgeStall(o Observation) Verdict {
	stall := &g.stalls.present
	v := stall.verdict(o.Budget)
	if v.Level > Fine {
		v.Level = g.raise(&stall.warnedAt, v.Level)
	}
	return v
}

// complete adds to a verdict what does not depend on its kind.
func (g *Guard) complete(v Verdict, o Observation) Verdict {
	if v.Level == Fine {
		return Verdict{}
	}
	v.Tool = o.Tool
	v.Failing = o.Failed
	v.Steps = g.stalls.present.steps
	v.Cost = g.stalls.present.cost
	if !v.IsLoop() {
		return v
	}
	if v.Since == 0 {
		v.Since = o.Step
	}
	return g.episode.place(v)
}

// graver returns the first of two verdicts, unless the second has a higher level.
func graver(first, second Verdict) Verdict {
	if second.Level > first.Level {
		return second
	}
	return first
}
