package session

import (
	"slices"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
	"agentd/workspace/changes"
)

// covers reports whether a record, which may be an undo or a rewind, takes a change back.
func covers(back Record, c Change) bool {
	switch r := back.(type) {
	case event.Undo:
		return c.Apply == r.Apply && c.Turn == r.Turn && c.Step >= r.FromStep
	case event.Rewind:
		return r.TakesFiles() && c.Apply == 0 && (c.Turn > r.Turn || c.Turn == r.Turn && c.Step >= r.FromStep)
	}
	return false
}

// A Setback is an undo or a rewind of the user's that no redo has reversed.
type Setback struct {
	Record   Record          // the [event.Undo] or [event.Rewind]
	Deltas   []changes.Delta // what it did to the workspace
	IsKept   bool            // Deltas are known
	Followed bool            // a run has come after it

	place  int   // in the log
	places []int // of the changes that it took back
}

// reckon returns where in the log the changes are that stand, and the setbacks, the last at the end.
func (l Log) reckon() (standing []int, setbacks []Setback) {
	var pending Setback // an undo that failed in part is tried again, and the two are one
	for i, record := range l {
		switch r := record.(type) {
		case Change:
			standing = append(standing, i)
		case Reversal:
			pending.Deltas = append(pending.Deltas, r.Deltas...)
			pending.IsKept = true
		case event.Undo, event.Rewind:
			pending.Record = record
			pending.place = i
			standing = slices.DeleteFunc(standing, func(place int) bool {
				if !covers(record, l[place].(Change)) {
					return false
				}
				pending.places = append(pending.places, place)
				return true
			})
			if undo, isUndo := r.(event.Undo); !isUndo || undo.FromStep == 0 {
				setbacks = append(setbacks, pending)
			}
			pending = Setback{}
		case event.Redo:
			if last := len(setbacks) - 1; last >= 0 {
				standing = append(standing, setbacks[last].places...)
				slices.Sort(standing)
				setbacks = setbacks[:last]
			}
		case event.Start:
			pending = Setback{}
			for i := range setbacks {
				setbacks[i].Followed = true
			}
		case event.Fork:
			setbacks = nil
		case event.Discard:
			standing = slices.DeleteFunc(standing, func(place int) bool { return l[place].(Change).Apply == 0 })
			setbacks = nil
		}
	}
	return standing, setbacks
}

// standing returns where in the log the changes are that have not been taken back.
func (l Log) standing() []int {
	places, _ := l.reckon()
	return places
}

// undoable leaves out what was done in a copy before its work was handed over. An undo
// too many would otherwise take away work that the user means to apply again.
func (l Log) undoable() []int {
	handedOver := 0
	for i, record := range l {
		if applied, isApply := record.(event.Apply); isApply && !applied.IsRefused() {
			handedOver = i
		}
	}
	return slices.DeleteFunc(l.standing(), func(place int) bool { return place < handedOver && l[place].(Change).Apply == 0 })
}

// Standing returns the changes that have not been taken back, in order.
func (l Log) Standing() []Change {
	var all []Change
	for _, i := range l.standing() {
		all = append(all, l[i].(Change))
	}
	return all
}

// LastSetback returns what a redo would reverse.
func (l Log) LastSetback() (last Setback, found bool) {
	_, setbacks := l.reckon()
	if len(setbacks) == 0 {
		return Setback{}, false
	}
	return setbacks[len(setbacks)-1], true
}

// DeltasOf returns what an undo or a rewind is about to take back.
func (l Log) DeltasOf(back Record) []changes.Delta {
	var all []changes.Delta
	var turn int
	for _, change := range l.Standing() {
		if covers(back, change) {
			all = append(all, change.Deltas...)
			turn = change.Turn
		}
	}
	// A later turn may have pushed these commits, and undoing that did not bring them back.
	for _, record := range l {
		if change, ok := record.(Change); ok && change.Turn > turn {
			all = append(all, changes.Pushes(change.Deltas, all)...)
		}
	}
	return all
}

// NewestSetBack returns that one of some sessions which has the newest undo or rewind that stands.
func (s *Store) NewestSetBack(candidates []Info) (best Info, found bool, err error) {
	var newest int64
	for _, candidate := range candidates {
		stored, err := s.db.Setbacks(candidate.ID)
		if err != nil {
			return Info{}, false, storeError{err}
		}
		log, err := decode(candidate.ID, stored)
		if err != nil {
			return Info{}, false, err
		}
		_, setbacks := log.reckon()
		if len(setbacks) == 0 {
			continue
		}
		if id := stored[setbacks[len(setbacks)-1].place].ID; id > newest {
			best = candidate
			newest = id
		}
	}
	return best, best.ID != "", nil
}

// NewestChange returns the newest change that has not been undone in some sessions, which are listed newest
// first, and whose it is. If there is none, that has no id. A change in a copy counts only for the first
// session: one that works beside the user's is not what they mean.
func (s *Store) NewestChange(candidates []Info) (owner Info, change Change, err error) {
	var newest store.Record
	for i, candidate := range candidates {
		if candidate.Copy == "" && candidate.Updated.UnixMilli() < newest.Time {
			continue // only an apply can be newer than its session
		}
		stored, log, err := s.changesOf(candidate.ID)
		if err != nil {
			return Info{}, Change{}, err
		}
		places := log.undoable()
		if len(candidates) > 1 {
			isBeside := candidate.Copy != "" && (i > 0 || candidate.IsRunning())
			places = slices.DeleteFunc(places, func(place int) bool {
				c := log[place].(Change)
				return c.Inherited || isBeside && c.Apply == 0 // a fork's copy of a change is not when that was made
			})
		}
		if len(places) == 0 {
			continue
		}
		if last := places[len(places)-1]; stored[last].ID > newest.ID {
			owner = candidate
			change = log[last].(Change)
			newest = stored[last]
		}
	}
	return owner, change, nil
}

func (s *Store) changesOf(id string) ([]store.Record, Log, error) {
	stored, err := s.db.Changes(id)
	if err != nil {
		return nil, nil, storeError{err}
	}
	log, err := decode(id, stored)
	return stored, log, err
}
