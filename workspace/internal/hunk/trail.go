package hunk

import "slices"

// trailLength is how many versions of a text are remembered, beside the first.
const trailLength = 4

// A Trail follows marks through what others do to the text, one version after another. So
// a hunk that has gone stays gone, even if someone then writes lines like its own there.
// Only a text that comes back exactly, as after the editor's undo and redo, has its hunks again.
type Trail struct {
	first Marks
	later []Marks // the newest last

	glimpse *Marks // what Glance last returned, if the trail has not moved since
}

// NewTrail starts at marks that are known to be right.
func NewTrail(first Marks) Trail { return Trail{first: first} }

// Follow returns the marks of the present text.
func (t *Trail) Follow(now string) Marks {
	marks := t.Glance(now)
	if now != t.last().Text {
		t.later = append(slices.Delete(t.later, 0, max(len(t.later)+1-trailLength, 0)), marks)
		t.glimpse = nil
	}
	return marks
}

// Glance is like Follow, but leaves the trail where it is. It is for a text from the disk, which may
// have been read in the middle of a save, and must then not take the hunks with it.
func (t *Trail) Glance(now string) Marks {
	last := t.last()
	if now == last.Text {
		return last
	}
	if t.glimpse == nil || t.glimpse.Text != now {
		t.glimpse = new(t.find(now, last))
	}
	return *t.glimpse
}

func (t *Trail) last() Marks {
	if len(t.later) == 0 {
		return t.first
	}
	return t.later[len(t.later)-1]
}

// Before returns the marks of the text that the agent has changed. The trail may have
// met that change first, and taken it for someone else's, so its end is of no use.
func (t *Trail) Before(was string) Marks { return t.find(was, t.first) }

// find returns the marks of a text that was met before, and works out any other's from start.
func (t *Trail) find(text string, start Marks) Marks {
	if text == t.first.Text {
		return t.first
	}
	if i := slices.IndexFunc(t.later, func(m Marks) bool { return m.Text == text }); i >= 0 {
		return t.later[i]
	}
	return start.At(text)
}

// Restart forgets the versions since the first. It is for a text that does not follow from the
// last one, such as a buffer that an editor has restored.
func (t *Trail) Restart() { *t = NewTrail(t.first) }

// First returns the marks that are known to be right.
func (t *Trail) First() Marks { return t.first }
