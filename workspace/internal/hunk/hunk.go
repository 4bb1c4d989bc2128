// Package hunk tells the agent's changes to a text from everyone else's, line by line.
// It is pure. Its texts have LF endings, and a final one unless they are empty.
package hunk

import (
	"fmt"
	"slices"
	"strings"

	"agentd/internal/text"
)

// A Hunk is lines that the agent has put in place of others.
type Hunk struct {
	ID         string
	Start, End int // lines from 0; they are equal if the agent only removed some
	Removed    string
	Partial    bool // others have changed some of its lines, which are no longer in it
}

func (h Hunk) shifted(lines int) Hunk {
	h.Start += lines
	h.End += lines
	return h
}

// Marks are a text and its hunks, in order. They are a value: no method changes them.
type Marks struct {
	Text  string
	Hunks []Hunk
	Named int // so many ids have been given out
}

// Normal returns a text in the form that this package takes.
func Normal(s string) string {
	if s = text.LF(strings.TrimPrefix(s, "\ufeff")); s != "" && !strings.HasSuffix(s, "\n") {
		return s + "\n"
	}
	return s
}

// Changed returns the marks after the agent has made the text into after.
func (m Marks) Changed(after string) Marks {
	original := m.Original()
	lines := text.Lines(original)
	places := m.places()
	next := Marks{Text: after, Named: m.Named}
	shift := 0
	for _, block := range text.Blocks(original, after) {
		h := Hunk{Start: block.Start, End: block.Start + len(block.Lines), Removed: strings.Join(lines[block.Start:block.End], "")}
		known := slices.IndexFunc(places, func(old text.Block) bool {
			return old.Start == block.Start && old.End == block.End && slices.Equal(old.Lines, block.Lines)
		})
		if known >= 0 {
			h.ID = m.Hunks[known].ID
			h.Partial = m.Hunks[known].Partial
		} else {
			next.Named++
			h.ID = fmt.Sprint(next.Named)
		}
		next.Hunks = append(next.Hunks, h.shifted(shift))
		shift += block.Growth()
	}
	return next
}

// WithEmptyHunk returns the marks of an empty text with a hunk, for a file that was only made or removed.
func (m Marks) WithEmptyHunk() Marks {
	m.Named++
	m.Hunks = []Hunk{{ID: fmt.Sprint(m.Named)}}
	return m
}

// Undone is like Changed, for a change that takes another back. Where that was kept, to
// take it back is no new hunk.
func (m Marks) Undone(after string) Marks {
	next := m.Changed(after)
	open := m.places()
	var hunks []Hunk
	for i, place := range next.places() {
		if slices.ContainsFunc(open, func(old text.Block) bool { return old.Start <= place.End && place.Start <= old.End }) {
			hunks = append(hunks, next.Hunks[i])
		}
	}
	next.Hunks = hunks
	return next
}

// places returns the hunks as blocks of the original.
func (m Marks) places() []text.Block {
	var places []text.Block
	lines := text.Lines(m.Text)
	shift := 0
	for _, h := range m.Hunks {
		start := h.Start - shift
		place := text.Block{Start: start, End: start + strings.Count(h.Removed, "\n"), Lines: lines[h.Start:h.End]}
		places = append(places, place)
		shift += place.Growth()
	}
	return places
}

// Keep returns the marks without the hunks that are picked.
func (m Marks) Keep(picked func(Hunk) bool) Marks {
	m.Hunks = slices.DeleteFunc(slices.Clone(m.Hunks), picked)
	return m
}

// Revert returns the marks with the hunks that are picked taken out of the text.
func (m Marks) Revert(picked func(Hunk) bool) Marks {
	next := Marks{Named: m.Named}
	var reverts []text.Block
	shift := 0
	for _, h := range m.Hunks {
		if !picked(h) {
			next.Hunks = append(next.Hunks, h.shifted(shift))
			continue
		}
		revert := text.Block{Start: h.Start, End: h.End, Lines: text.Lines(h.Removed)}
		reverts = append(reverts, revert)
		shift += revert.Growth()
	}
	next.Text = text.ApplyBlocks(m.Text, reverts)
	return next
}

// Original returns the text with every hunk reverted.
func (m Marks) Original() string { return m.Revert(func(Hunk) bool { return true }).Text }
