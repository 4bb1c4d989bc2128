package guard

// near is how many new things may come between two that are the same, for those to be one streak.
// To look at the same thing again much later is how anyone works.
const near = 5

// A sameness is one way in which a call can be like earlier ones. It names what has not moved,
// and shows that sooner than a stall does, also while other calls bring something.
type sameness struct {
	kind  Kind
	key   Digest // equal for the calls that are alike
	clock int    // how many new things there have been, of those that part two such calls

	warnAt, stuckAt int  // times
	blocks          bool // the call says for itself whether it will be one more
}

// A streak is the calls that share a sameness.
type streak struct {
	warnedAt alarm
	count    int
	since    int // the step of the first
	clock    int // at the last
}

// samenesses returns those of a call that began with some files, the most telling first.
func (g *Guard) samenesses(o Observation, files Digest) []sameness {
	m := &g.memory
	limit := g.limits.of(o.Tool)
	advances := g.stalls.advances

	var all []sameness
	// One that cannot be blocked is stuck at about the count at which a blocked one would be.
	exact := func(kind Kind, clock int, key Digest) {
		all = append(all, sameness{kind, key, clock, limit.Repeats, limit.Limit + 2, kind != SameError})
	}
	// Attempts that really differ are work, and get more room.
	varied := func(kind Kind, clock int, key Digest, warnAt, stuckAt int) {
		all = append(all, sameness{kind, key, clock, warnAt, max(stuckAt, warnAt), false})
	}

	state := m.world.files.With(m.world.waits)
	if o.Class != Exploration { // a read shows for itself whether others' changes matter
		state = state.With(m.world.outside)
	}
	switch {
	case o.Change == 0:
		exact(Repeat, advances, o.identity().With(o.Result, state))
	case !o.Edit:
		exact(ToAndFro, m.edits, files.With(o.Change))
	case o.Command == 0:
		exact(ToAndFro, m.edits, files.With(o.Change))
		exact(SameEdit, 0, o.Call.With(Digest(m.edits)))
	default: // a command may take the next item off a list each time, so any progress excuses it
		exact(ToAndFro, m.edits, files.With(o.Change))
		exact(SameEdit, 0, o.Call.With(Digest(advances)))
	}
	if o.Error {
		exact(SameError, advances, o.failure().With(o.Gist, state))
		varied(Attempts, advances, o.failure().With(state), 2*limit.Limit, 4*limit.Limit)
	}
	if o.isFailedCheck() {
		// Work that goes from file to file may meet an old failure that is none of its business.
		varied(SameFailure, m.edits, o.failure().With(Digest(m.moves)), 2*limit.Repeats, 12*limit.Limit)
		varied(SameFailure, m.edits, o.failure().With(Digest(m.moves), Digest(m.edited)), 2*limit.Repeats, 4*limit.Limit)
	}
	if o.isPassedCheck() && o.Text == SeenText {
		varied(Rechecks, advances, state, 3*limit.Limit, 6*limit.Limit)
	}
	return all
}

// streakOf returns the streak that a sameness would go on, or nil.
func (g *Guard) streakOf(same sameness) *streak {
	s := g.streaks[same.id()]
	if s == nil || same.kind != SameFailure && same.clock-s.clock >= near {
		return nil
	}
	return s
}

func (s sameness) id() Digest { return DigestOf(string(s.kind)).With(s.key) }

// extend adds a call to a streak, and returns the verdict on that.
func (g *Guard) extend(same sameness, o Observation) Verdict {
	s := g.streakOf(same)
	switch {
	case s == nil:
		s = &streak{since: o.Step}
		if g.changedAt == o.Step {
			s.since++ // what the same reply changed before the loop began is no part of it
		}
		g.streaks[same.id()] = s
	case same.kind == SameFailure && same.clock == s.clock:
		return Verdict{} // it counts rounds, and there has been no edit
	}
	s.count++
	s.clock = same.clock

	v := Verdict{Kind: same.kind, Count: s.count, Since: s.since}
	switch {
	case s.count >= same.stuckAt:
		v.Level = g.raise(&s.warnedAt, Stuck)
	case s.count >= same.warnAt:
		v.Level = g.raise(&s.warnedAt, Warn)
	}
	return v
}
