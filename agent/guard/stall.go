package guard

import "slices"

// A stall is a stretch of looking, with no edit and no check.
type stall struct {
	explored int
	target   Digest
	looks    int // in a row at target
	statuses []status
}

type status struct {
	look  Digest
	count int
}

func (s *stall) observe(o Observation, polling bool, limits Limits) Verdict {
	if o.Class == Mutation || o.Class == Validation {
		*s = stall{}
		return Verdict{}
	}
	if o.Target != s.target || o.Target == 0 || polling {
		s.target = o.Target
		s.looks = 0
	}
	s.looks++
	explores := o.Class == Exploration && !polling
	if explores {
		s.explored++
	}
	sameStatuses := 0
	if o.Class == Status {
		sameStatuses = s.countStatus(o)
	}
	v := Verdict{Level: Warn, Tool: o.Tool}
	switch {
	case o.Class == Status && sameStatuses >= limits.Status:
		v.Kind = SameStatus
		v.Count = sameStatuses
	case o.Target != 0 && s.looks >= limits.Looks:
		v.Kind = SameTarget
		v.Count = s.looks
	case s.explored >= limits.Checkpoint:
		v.Kind = Checkpoint
		v.Count = s.explored
	case explores && s.explored == limits.Exploration:
		v.Kind = Exploring
		v.Count = s.explored
		v.New = true
	default:
		return Verdict{}
	}
	return v
}

// countStatus counts a look at git, and moves it to the end of the list.
func (s *stall) countStatus(o Observation) int {
	const kept = 16
	seen := status{look: Digest(mix(uint64(o.Call))) + o.Result}
	if i := slices.IndexFunc(s.statuses, func(other status) bool { return other.look == seen.look }); i >= 0 {
		seen = s.statuses[i]
		s.statuses = slices.Delete(s.statuses, i, i+1)
	}
	seen.count++
	s.statuses = append(s.statuses, seen)
	if len(s.statuses) > kept {
		s.statuses = s.statuses[1:]
	}
	return seen.count
}
