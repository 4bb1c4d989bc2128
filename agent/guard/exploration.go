package guard

import "slices"

// An exploration is a stretch of looking, with no edit and no check. It earns advice, and never stops a run.
type exploration struct {
	calls    int
	target   Digest
	looks    int // in a row at target
	statuses []status
}

type status struct {
	look  Digest
	count int
}

func (x *exploration) observe(o Observation, polling bool, limits Limits) Verdict {
	if o.Class == Mutation || o.Class == Validation {
		*x = exploration{}
		return Verdict{}
	}
	if o.Target != x.target || o.Target == 0 || polling {
		x.target = o.Target
		x.looks = 0
	}
	x.looks++
	explores := o.Class == Exploration && !polling
	if explores {
		x.calls++
	}
	sameStatuses := 0
	if o.Class == Status {
		sameStatuses = x.countStatus(o)
	}
	v := Verdict{Level: Warn}
	switch {
	case o.Class == Status && sameStatuses >= limits.Status:
		v.Kind = SameStatus
		v.Count = sameStatuses
	case o.Target != 0 && x.looks >= limits.Looks:
		v.Kind = SameTarget
		v.Count = x.looks
	case x.calls >= limits.Checkpoint:
		v.Kind = Checkpoint
		v.Count = x.calls
	case explores && x.calls == limits.Exploration:
		v.Kind = Exploring
		v.Count = x.calls
	default:
		return Verdict{}
	}
	return v
}

// countStatus counts a look at git, and moves it to the end of the list.
func (x *exploration) countStatus(o Observation) int {
	const kept = 16
	seen := status{look: o.Call.With(o.Result)}
	if i := slices.IndexFunc(x.statuses, func(other status) bool { return other.look == seen.look }); i >= 0 {
		seen = x.statuses[i]
		x.statuses = slices.Delete(x.statuses, i, i+1)
	}
	seen.count++
	x.statuses = append(x.statuses, seen)
	if len(x.statuses) > kept {
		x.statuses = x.statuses[1:]
	}
	return seen.count
}
