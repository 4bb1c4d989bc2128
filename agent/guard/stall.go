package guard

// A stall is the steps since the last progress, and what they have cost.
type stall struct {
	warnedAt alarm
	steps    int
	since    int     // the first of them
	counted  int     // the last step that is dealt with
	cost     float64 // in USD
	limit    Loop    // the most generous of its calls
}

// stalls follows the present stall, and the one that the edits since have ended on credit.
type stalls struct {
	present      stall
	beforeCredit *stall
	advances     int // counts the steps that brought something

	step       int  // of the last call
	stepBrings bool // some call of it has, unless that was taken back
	barrenAt   int  // the last step before it that brought nothing
}

// add takes in a call, and what it has brought.
func (s *stalls) add(o Observation, brought novelty, limit Loop) {
	if o.Step != s.step {
		s.barrenAt = s.lastBarren(o.Step)
		s.step = o.Step
		s.stepBrings = false
	}
	s.present.cost += o.Cost
	if s.beforeCredit != nil {
		s.beforeCredit.cost += o.Cost
	}
	switch brought {
	case progress:
		s.beforeCredit = nil
		s.end()
	case credit:
		if s.beforeCredit == nil {
			s.beforeCredit = new(s.present)
		}
		s.end()
	case neutral, nothing:
	}
	// A command can make an edit and fail by it at once.
	if o.isFailedCheck() && s.beforeCredit != nil {
		s.present = *s.beforeCredit
		s.beforeCredit = nil
		s.stepBrings = s.present.since > s.step
		brought = nothing
	}
	if brought == nothing {
		s.present.count(o.Step, limit)
	}
}

func (s *stalls) end() {
	if !s.stepBrings {
		s.advances++
	}
	s.stepBrings = true
	s.present = stall{counted: s.step, since: s.step + 1}
}

// lastBarren returns the last step before this one that brought nothing, or 0. A run is stopped
// only after such a step, and only if the model had been told by then.
func (s *stalls) lastBarren(step int) int {
	if step != s.step && !s.stepBrings {
		return s.step
	}
	return s.barrenAt
}

func (s *stall) count(step int, limit Loop) {
	s.limit = Loop{Repeats: max(s.limit.Repeats, limit.Repeats), Limit: max(s.limit.Limit, limit.Limit)}
	if s.counted == step {
		return
	}
	s.counted = step
	s.steps++
	if s.since == 0 {
		s.since = step
	}
}

// verdict goes by the steps, or sooner by the money. Few steps are never a stall, however dear.
func (s *stall) verdict(budget float64) Verdict {
	share := 0.0
	if budget > 0 {
		share = s.cost / budget
	}
	v := Verdict{Kind: Stalled, Count: s.steps, Since: s.since}
	switch limit := s.limit.Limit; {
	case s.steps == 0:
	case s.steps >= 3*limit, s.steps > limit && share >= 0.4:
		v.Level = Stuck
	case s.steps >= 3*limit-2, s.steps >= limit && share >= 0.3:
		v.Level = Block
	case s.steps >= 2*limit, s.steps >= s.limit.Repeats && share >= 0.2:
		v.Level = Warn
	}
	return v
}
