package text

import (
	"fmt"
	"slices"
	"strings"

	"agentd/internal/fault"
)

// A match is a place where the old text stands, and what is to stand there
// instead. Its offsets are into the text with LF line endings.
type match = Edit

// Replace returns s with old replaced by repl, and the number of replacements.
// Unless all is set, old must stand in exactly one place.
//
// Line endings never matter. Where old stands nowhere exactly, space at the
// ends of lines is ignored, then indentation, and then the kind of spaces, quotes
// and dashes too; such a match must be unique even with all, and repl is made to fit it.
func Replace(s, old, repl string, all bool) (string, int, error) {
	plain := AllLF(s)
	old = AllLF(strings.TrimPrefix(old, byteOrderMark))
	repl = withoutCRLF(strings.TrimPrefix(repl, byteOrderMark))
	if old == "" {
		return "", 0, fault.New(fault.InvalidArgs, "old is empty. Give the text to replace, or use write_file for a new file")
	}
	matches, exact := spacedMatches(plain, old, repl, all)
	if len(matches) == 0 {
		matches = lookAlikeMatches(plain, old, repl)
	}
	switch {
	case len(matches) == 0:
		return "", 0, fault.New(fault.NoMatch, "old is not in the file. %s", nearest(plain, old))
	case len(matches) > 1 && !exact:
		return "", 0, fault.New(fault.Ambiguous, "old matches only if spacing and the kind of quotes and dashes are ignored, and then at lines %s. Copy it exactly, with more of the lines around it", lineList(plain, matches))
	case len(matches) > 1 && !all:
		return "", 0, fault.New(fault.Ambiguous, "old matches %d times, at lines %s. Add lines around it until it is unique, or set replace_all", len(matches), lineList(plain, matches))
	}
	return apply(s, matches), len(matches), nil
}

// spacedMatches finds old in s exactly, or else with other space around its lines.
func spacedMatches(s, old, repl string, all bool) (matches []match, exact bool) {
	matches = exactMatches(s, old, repl, all)
	if len(matches) == 0 {
		return looseMatches(s, old, repl), false
	}
	if len(matches) == 1 && tooShallow(s, matches[0]) {
		if loose := looseMatches(s, old, repl); len(loose) == 1 {
			return loose, true
		}
	}
	return matches, true
}

// exactMatches finds old in s. Matches that overlap count when only one is
// wanted, since either could be meant.
func exactMatches(s, old, repl string, all bool) []match {
	var matches []match
	from := 0
	for {
		i := strings.Index(s[from:], old)
		if i < 0 {
			return matches
		}
		m := match{Start: from + i, End: from + i + len(old), New: repl}
		matches = append(matches, m)
		if all || len(matches) > 1 {
			from = m.End
		} else {
			from = m.Start + 1
		}
	}
}

// tooShallow reports whether an exact match starts inside its line's indentation, so
// that the further lines of its replacement would be indented too little.
func tooShallow(s string, m match) bool {
	before := s[strings.LastIndexByte(s[:m.Start], '\n')+1 : m.Start]
	old := strings.TrimSuffix(s[m.Start:m.End], "\n")
	repl := strings.TrimSuffix(m.New, "\n")
	insideIndent := before != "" && isBlank(before) && indentOf(old) != ""
	return insideIndent && !strings.Contains(old, "\n") && strings.Contains(repl, "\n")
}

// apply makes the replacements in s, which has its own line endings.
func apply(s string, matches []match) string {
	var b strings.Builder
	// seek turns an offset into the text with LF endings into one into s. It only goes forward.
	var at, plainAt int
	seek := func(plainOffset int) int {
		for ; plainAt < plainOffset; plainAt++ {
			if strings.HasPrefix(s[at:], "\r\n") {
				at++
			}
			at++
		}
		return at
	}
	hasCR := strings.Contains(s, "\r")
	endings := endingsOf(s)
	copied := 0
	for _, m := range matches {
		start := seek(m.Start)
		end := seek(m.End)
		b.WriteString(s[copied:start])
		if hasCR && strings.Contains(m.New, "\n") {
			m.New = endings.replacement(start, end, m.New)
		}
		b.WriteString(m.New)
		copied = end
	}
	b.WriteString(s[copied:])
	return b.String()
}

// mostListed is how many matches an error gives the lines of.
const mostListed = 20

func lineList(s string, matches []match) string {
	var lines []string
	line := 1
	at := 0
	for _, m := range matches[:min(len(matches), mostListed)] {
		line += strings.Count(s[at:m.Start], "\n")
		at = m.Start
		lines = append(lines, fmt.Sprint(line))
	}
	if len(matches) > mostListed {
		lines = append(lines, "…")
	}
	return strings.Join(slices.Compact(lines), ", ")
}

// nearest describes the lines of s that are most like old.
func nearest(s, old string) string {
	const advice = "Read the file again and copy the text exactly"
	const mostShown = 4000
	lines := Lines(s)
	oldLines := Lines(old)
	window := min(len(oldLines), len(lines))
	best := mostSimilar(lines, oldLines, window)
	if best < 0 {
		return "Nothing in it comes near. " + advice
	}
	shown := Opening(strings.Join(lines[best:best+window], ""), mostShown)
	return fmt.Sprintf("%s. The nearest text starts at line %d:\n%s", advice, best+1, strings.TrimSuffix(shown, "\n"))
}

// mostSimilar returns the start of the window of lines that shares the most trigrams with
// old, by Dice's coefficient, or -1 if none shares enough.
func mostSimilar(lines, old []string, window int) int {
	const leastScore = 0.1
	wanted := map[string]bool{}
	wantedCount := 0
	for _, line := range old {
		line = strings.TrimSpace(line)
		for i := 0; i+3 <= len(line); i++ {
			wanted[line[i:i+3]] = true
			wantedCount++
		}
	}

	// These are running sums over the lines before each index, so a window takes one subtraction.
	hits := make([]int, len(lines)+1)
	totals := make([]int, len(lines)+1)
	for n, line := range lines {
		line = strings.TrimSpace(line)
		hits[n+1] = hits[n]
		totals[n+1] = totals[n]
		for i := 0; i+3 <= len(line); i++ {
			totals[n+1]++
			if wanted[line[i:i+3]] {
				hits[n+1]++
			}
		}
	}

	best := -1
	bestScore := leastScore
	for first := 0; first+window <= len(lines); first++ {
		shared := min(hits[first+window]-hits[first], wantedCount)
		total := totals[first+window] - totals[first]
		score := 2 * float64(shared) / float64(wantedCount+total+1)
		if score > bestScore {
			best = first
			bestScore = score
		}
	}
	return best
}
