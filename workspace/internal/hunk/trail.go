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
}

// NewTrail starts at marks that are known to be right.
func NewTrail(first Marks) Trail { return Trail{first: first} }

// Follow returns the marks of the present text.
func (t *Trail) Follow(now string) Marks {
	last := t.first
	if len(t.later) > 0 {
		last = t.later[len(t.later)-1]
	}
	if now == last.Text {
		return last
	}
	marks := t.find(now, last)
	t.later = append(slices.Delete(t.later, 0, max(len(t.later)+1-trailLength, 0)), marks)
	return marks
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
func (t *Trail) Restart() { t.later = nil }

// First returns the marks that are known to be right.
func (t *Trail) First() Marks { return t.first }
