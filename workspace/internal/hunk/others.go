package hunk

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
)

// At returns the marks after someone else has made the text into now. A line that they have
// written or changed is theirs, so a hunk can shrink, come apart, or go. But lines that were
// only reformatted stay the agent's: to revert the rest of such a hunk would break the code.
func (m Marks) At(now string) Marks {
	if now == m.Text {
		return m
	}
	if len(m.Hunks) > 0 {
		m = m.reformatted(now)
	}
	next := Marks{Text: now, Named: m.Named}
	theirs := m.clearOfHunks(text.Blocks(m.Text, now))
	for _, h := range m.Hunks {
		if !m.restored(h, theirs) {
			next.Hunks = append(next.Hunks, h.around(theirs)...)
		}
	}
	return next
}

// reformatted returns the marks with their hunks in the layout that they have in now. A hunk grows to
// hold each reformatted block that belongs to it, and so may join its neighbours.
func (m Marks) reformatted(now string) Marks {
	var places []text.Block
	for _, h := range m.Hunks {
		places = append(places, text.Block{Start: h.Start, End: h.End})
	}
	blocks := text.ReformattedAt(m.Text, now, places)
	if len(blocks) == 0 {
		return m
	}
	lines := text.Lines(m.Text)
	hunks := slices.Clone(m.Hunks)
	for _, block := range slices.Backward(blocks) {
		first, last := holders(hunks, block)
		whole := span(lines, hunks[first:last+1], min(block.Start, hunks[first].Start), max(block.End, hunks[last].End))
		whole.End += block.Growth()
		lines = slices.Replace(lines, block.Start, block.End, block.Lines...)
		hunks = slices.Replace(hunks, first, last+1, whole)
		for i := first + 1; i < len(hunks); i++ {
			hunks[i] = hunks[i].shifted(block.Growth())
		}
	}
	m.Text = strings.Join(lines, "")
	m.Hunks = slices.DeleteFunc(hunks, func(h Hunk) bool { return strings.Join(lines[h.Start:h.End], "") == h.Removed })
	return m
}

// holders returns the first and the last of the hunks that a block overlaps, or else of the two around it.
func holders(hunks []Hunk, block text.Block) (first, last int) {
	overlaps := func(h Hunk) bool { return block.Overlaps(h.Start, h.End) }
	first = slices.IndexFunc(hunks, overlaps)
	if first < 0 {
		last = slices.IndexFunc(hunks, func(h Hunk) bool { return h.Start >= block.End })
		if last < 0 {
			last = len(hunks) - 1
		}
		return max(last-1, 0), last
	}
	last = first
	for last+1 < len(hunks) && overlaps(hunks[last+1]) {
		last++
	}
	return first, last
}

// span returns one hunk for the lines from start to end, which hold some hunks.
func span(lines []string, hunks []Hunk, start, end int) Hunk {
	if only := hunks[0]; len(hunks) == 1 && only.Start == start && only.End == end {
		return only
	}
	part := Marks{Text: strings.Join(lines[start:end], "")}
	for _, h := range hunks {
		part.Hunks = append(part.Hunks, h.shifted(-start))
	}
	partial := slices.ContainsFunc(hunks, func(h Hunk) bool { return h.Partial })
	return Hunk{ID: hunks[0].ID, Start: start, End: end, Removed: part.Original(), Partial: partial}
}

// clearOfHunks moves each insertion from inside a hunk to its edge, where equal lines allow
// that. A diff shows a block typed just above one that starts alike as being inside it.
func (m Marks) clearOfHunks(theirs []text.Block) []text.Block {
	lines := sync.OnceValue(func() []string { return text.Lines(m.Text) })
	for i, block := range theirs {
		at := slices.IndexFunc(m.Hunks, func(h Hunk) bool { return h.Start < block.Start && block.End < h.End })
		if at < 0 || block.Start != block.End {
			continue
		}
		h := m.Hunks[at]
		if i > 0 && theirs[i-1].End > h.Start || i+1 < len(theirs) && theirs[i+1].Start < h.End {
			continue // it would pass another edit
		}
		own := lines()[h.Start:h.End]
		whole := slices.Concat(own[:block.Start-h.Start], block.Lines, own[block.Start-h.Start:])
		if slices.Equal(whole[len(block.Lines):], own) {
			theirs[i] = text.Block{Start: h.Start, End: h.Start, Lines: whole[:len(block.Lines)]}
		} else if slices.Equal(whole[:len(own)], own) {
			theirs[i] = text.Block{Start: h.End, End: h.End, Lines: whole[len(own):]}
		}
	}
	return theirs
}

// restored reports whether an edit has put back the lines that a hunk only removed, as
// the editor's own undo does. Among equal lines, a diff may show that in another place.
func (m Marks) restored(h Hunk, theirs []text.Block) bool {
	return h.Start == h.End && slices.ContainsFunc(theirs, func(block text.Block) bool {
		added := strings.Join(block.Lines, "")
		if block.Start <= h.Start && h.Start <= block.End && strings.Contains(added, h.Removed) {
			return true
		}
		if len(added) != len(h.Removed) {
			return false
		}
		return text.ApplyBlocks(m.Text, []text.Block{block}) == Marks{Text: m.Text, Hunks: []Hunk{h}}.Original()
	})
}

// around returns the parts of a hunk that the edits leave alone, in their new places.
func (h Hunk) around(theirs []text.Block) []Hunk {
	var parts []Hunk
	// Where the agent changed line for line, each part keeps its own old lines. Otherwise
	// they stay together, with the first.
	removed := text.Lines(h.Removed)
	partial := h.Partial || slices.ContainsFunc(theirs, func(block text.Block) bool { return len(block.Lines) > 0 && block.Overlaps(h.Start, h.End) })
	addPart := func(start, end, shift int) {
		part := Hunk{ID: h.ID, Start: start, End: end, Partial: partial}
		if len(parts) > 0 {
			part.ID = fmt.Sprint(h.ID, ".", start-h.Start)
		}
		if len(removed) == h.End-h.Start {
			part.Removed = strings.Join(removed[start-h.Start:end-h.Start], "")
		} else if len(parts) == 0 {
			part.Removed = h.Removed
		}
		parts = append(parts, part.shifted(shift))
	}
	start := h.Start
	shift := 0
	for _, block := range theirs {
		if block.Start >= h.End && block.End > h.Start {
			break
		}
		if block.Start > start {
			addPart(start, block.Start, shift)
		}
		start = max(start, block.End)
		shift += block.Growth()
	}
	if start < h.End || start == h.Start {
		addPart(start, h.End, shift)
	}
	return parts
}
