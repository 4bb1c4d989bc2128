package patch

import (
	"slices"
	"strings"

	"agentd/internal/text"
)

// readings are the ways to compare two lines, from the strictest. A match by one hides those by the next.
var readings = []func(line string) string{
	func(line string) string { return strings.TrimRight(line, "\r\n") },
	func(line string) string { return strings.TrimRight(line, " \t\r\n") },
	strings.TrimSpace,
	func(line string) string { return strings.TrimSpace(text.Typed(line)) },
}

// A file has its lines in each of the readings.
type file [][]string

func newFile(lines []string) file {
	var f file
	for _, read := range readings {
		f = append(f, readAll(lines, read))
	}
	return f
}

func readAll(lines []string, read func(string) string) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = read(line)
	}
	return all
}

// find returns the lines at which a hunk could start, in order.
func (f file) find(h Hunk) []int {
	anchors := f.findAnchors(h.anchors)
	old := h.without('+')
	if len(old) == 0 {
		return f.insertionPoints(anchors, h.atEnd)
	}
	for _, below := range [][]int{anchors, nil} { // an anchor may be wrong, and the hunk still be unique
		for i, read := range readings {
			starts := occurrences(f[i], readAll(old, read))
			if last := len(f[i]) - len(old); h.atEnd && slices.Contains(starts, last) {
				return []int{last}
			}
			if len(below) > 0 {
				starts = firstAfterEach(below, starts)
			}
			if len(starts) > 0 {
				return starts
			}
		}
	}
	return nil
}

// insertionPoints is for a hunk without context, which goes below its anchor or else at the end.
func (f file) insertionPoints(anchors []int, atEnd bool) []int {
	if anchors == nil || atEnd {
		return []int{len(f[0])}
	}
	for i := range anchors {
		anchors[i]++
	}
	return anchors
}

// findAnchors returns the lines that the last of some anchors can stand for, each being below the one
// before. It returns nil if there is no anchor, and an empty list if one is not in the file.
func (f file) findAnchors(anchors []string) []int {
	loosest := len(readings) - 1
	var found []int
	for i, anchor := range anchors {
		anchor = readings[loosest](anchor)
		lines := occurrences(f[loosest], []string{anchor})
		if len(lines) == 0 {
			lines = linesWith(f[loosest], anchor)
		}
		if i > 0 {
			lines = firstAfterEach(found, lines)
		}
		found = append([]int{}, lines...)
	}
	return found
}

func occurrences(lines, wanted []string) []int {
	var starts []int
	for i := 0; i+len(wanted) <= len(lines); i++ {
		if slices.Equal(lines[i:i+len(wanted)], wanted) {
			starts = append(starts, i)
		}
	}
	return starts
}

func linesWith(lines []string, part string) []int {
	var found []int
	for i, line := range lines {
		if strings.Contains(line, part) {
			found = append(found, i)
		}
	}
	return found
}

// firstAfterEach returns those of starts that are the first at or after one of anchors. Both are in order.
func firstAfterEach(anchors, starts []int) []int {
	var firsts []int
	for _, anchor := range anchors {
		if i, _ := slices.BinarySearch(starts, anchor); i < len(starts) {
			firsts = append(firsts, starts[i])
		}
	}
	return slices.Compact(firsts)
}
