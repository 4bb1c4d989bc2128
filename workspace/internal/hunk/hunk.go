// Package hunk tells the agent's changes to a text from everyone else's, line by line.
// It is pure. Its texts have LF endings, and a final one unless they are empty.
package hunk

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
)

// A Hunk is lines that the agent has put in place of others.
type Hunk struct {
	ID         string
	Start, End int // lines from 0; they are equal if the agent only removed some
	Removed    string
}

// Marks are a text and its hunks, in order. They are a value: no method changes them.
type Marks struct {
	Text  string
	Hunks []Hunk

	named int // so many ids have been given out
}

// Normal returns a text in the form that this package takes.
func Normal(s string) string {
	if s = text.LF(strings.TrimPrefix(s, "\ufeff")); s != "" && !strings.HasSuffix(s, "\n") {
		return s + "\n"
	}
	return s
}

// An edit replaces the lines from start to end.
type edit struct {
	start, end int
	lines      []string
}

func edits(before, after string) (all []edit) {
	line, offset := 0, 0
	for _, e := range text.LineEdits(before, after) {
		start := line + strings.Count(before[offset:e.Start], "\n")
		line, offset = start+strings.Count(before[e.Start:e.End], "\n"), e.End
		all = append(all, edit{start, line, text.Lines(e.New)})
	}
	return all
}

func (e edit) growth() int { return len(e.lines) - (e.end - e.start) }

// At returns the marks after someone else has made the text into now. A line that they
// have written or changed is theirs, so a hunk can shrink, come apart, or go.
func (m Marks) At(now string) Marks {
	if now == m.Text {
		return m
	}
	next, theirs := Marks{Text: now, named: m.named}, m.clearOfHunks(edits(m.Text, now))
	for _, h := range m.Hunks {
		if !m.restored(h, theirs) {
			next.Hunks = append(next.Hunks, h.around(theirs)...)
		}
	}
	return next
}

// clearOfHunks moves each insertion from inside a hunk to its edge, where equal lines allow
// that. A diff shows a block typed just above one that starts alike as being inside it.
func (m Marks) clearOfHunks(theirs []edit) []edit {
	lines := sync.OnceValue(func() []string { return text.Lines(m.Text) })
	for i, e := range theirs {
		at := slices.IndexFunc(m.Hunks, func(h Hunk) bool { return h.Start < e.start && e.end < h.End })
		if at < 0 || e.start != e.end {
			continue
		}
		h := m.Hunks[at]
		if i > 0 && theirs[i-1].end > h.Start || i+1 < len(theirs) && theirs[i+1].start < h.End {
			continue // it would pass another edit
		}
		own := lines()[h.Start:h.End]
		whole := slices.Concat(own[:e.start-h.Start], e.lines, own[e.start-h.Start:])
		if slices.Equal(whole[len(e.lines):], own) {
			theirs[i] = edit{h.Start, h.Start, whole[:len(e.lines)]}
		} else if slices.Equal(whole[:len(own)], own) {
			theirs[i] = edit{h.End, h.End, whole[len(own):]}
		}
	}
	return theirs
}

// restored reports whether an edit has put back the lines that a hunk only removed, as
// the editor's own undo does. Among equal lines, a diff may show that in another place.
func (m Marks) restored(h Hunk, theirs []edit) bool {
	return h.Start == h.End && slices.ContainsFunc(theirs, func(e edit) bool {
		added := strings.Join(e.lines, "")
		if e.start <= h.Start && h.Start <= e.end && strings.Contains(added, h.Removed) {
			return true
		}
		return len(added) == len(h.Removed) && Marks{Text: m.Text, Hunks: []Hunk{{"", e.start, e.end, added}}}.Original() == Marks{Text: m.Text, Hunks: []Hunk{h}}.Original()
	})
}

// around returns the parts of a hunk that the edits leave alone, in their new places.
func (h Hunk) around(theirs []edit) (parts []Hunk) {
	// Where the agent changed line for line, each part keeps its own old lines. Otherwise
	// they stay together, with the first.
	removed := text.Lines(h.Removed)
	part := func(start, end, shift int) {
		p := Hunk{ID: h.ID, Start: start + shift, End: end + shift}
		if len(parts) > 0 {
			p.ID = fmt.Sprint(h.ID, ".", start-h.Start)
		}
		if len(removed) == h.End-h.Start {
			p.Removed = strings.Join(removed[start-h.Start:end-h.Start], "")
		} else if len(parts) == 0 {
			p.Removed = h.Removed
		}
		parts = append(parts, p)
	}
	start, shift := h.Start, 0
	for _, e := range theirs {
		if e.start >= h.End && e.end > h.Start {
			break
		}
		if e.start > start {
			part(start, e.start, shift)
		}
		start, shift = max(start, e.end), shift+e.growth()
	}
	if start < h.End || start == h.Start {
		part(start, h.End, shift)
	}
	return parts
}

// Changed returns the marks after the agent has made the text into after.
func (m Marks) Changed(after string) Marks {
	original, places := m.Original(), m.places()
	next, lines, shift := Marks{Text: after, named: m.named}, text.Lines(original), 0
	for _, e := range edits(original, after) {
		h := Hunk{Start: e.start + shift, End: e.start + shift + len(e.lines), Removed: strings.Join(lines[e.start:e.end], "")}
		if i := slices.IndexFunc(places, func(old edit) bool {
			return old.start == e.start && old.end == e.end && slices.Equal(old.lines, e.lines)
		}); i >= 0 {
			h.ID = m.Hunks[i].ID
		} else {
			next.named++
			h.ID = fmt.Sprint(next.named)
		}
		next.Hunks, shift = append(next.Hunks, h), shift+e.growth()
	}
	return next
}

// Undone is like Changed, for a change that takes another back. Where that was kept, to
// take it back is no new hunk.
func (m Marks) Undone(after string) Marks {
	next, open := m.Changed(after), m.places()
	var hunks []Hunk
	for i, e := range next.places() {
		if slices.ContainsFunc(open, func(old edit) bool { return old.start <= e.end && e.start <= old.end }) {
			hunks = append(hunks, next.Hunks[i])
		}
	}
	next.Hunks = hunks
	return next
}

// places returns the hunks as edits of the original.
func (m Marks) places() (all []edit) {
	lines, shift := text.Lines(m.Text), 0
	for _, h := range m.Hunks {
		e := edit{h.Start - shift, h.Start - shift + strings.Count(h.Removed, "\n"), lines[h.Start:h.End]}
		all, shift = append(all, e), shift+e.growth()
	}
	return all
}

// Keep returns the marks without the hunks that are picked.
func (m Marks) Keep(picked func(Hunk) bool) Marks {
	m.Hunks = slices.DeleteFunc(slices.Clone(m.Hunks), picked)
	return m
}

// Revert returns the marks with the hunks that are picked taken out of the text.
func (m Marks) Revert(picked func(Hunk) bool) Marks {
	var b strings.Builder
	next, lines, done, shift := Marks{named: m.named}, text.Lines(m.Text), 0, 0
	for _, h := range m.Hunks {
		if !picked(h) {
			h.Start, h.End = h.Start+shift, h.End+shift
			next.Hunks = append(next.Hunks, h)
			continue
		}
		b.WriteString(strings.Join(lines[done:h.Start], "") + h.Removed)
		done, shift = h.End, shift+strings.Count(h.Removed, "\n")-(h.End-h.Start)
	}
	next.Text = b.String() + strings.Join(lines[done:], "")
	return next
}

// Original returns the text with every hunk reverted.
func (m Marks) Original() string { return m.Revert(func(Hunk) bool { return true }).Text }
