package text

import (
	"iter"
	"slices"
	"strings"
)

// Lines splits s after each line feed. Joined again, the lines are s.
func Lines(s string) []string {
	lines := strings.SplitAfter(s, "\n")
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// FileLines yields the lines of a file as the tools number them, each with its ending: LF, CRLF
// or a CR alone.
func FileLines(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			length := strings.IndexAny(rest, "\r\n") + 1
			if length == 0 {
				length = len(rest)
			} else if strings.HasPrefix(rest[length-1:], "\r\n") {
				length++
			}
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

// AllLF returns s with an LF for each ending that [FileLines] knows.
func AllLF(s string) string { return strings.ReplaceAll(withoutCRLF(s), "\r", "\n") }

// LF is like [AllLF], but leaves a CR alone in a text whose lines mostly end otherwise. There it
// is a character to git and to most editors, and must come through a merge as one.
func LF(s string) string {
	if endsLinesInCR(s) {
		return AllLF(s)
	}
	return withoutCRLF(s)
}

func withoutCRLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// endsLinesInCR reports whether most lines of s end in a CR alone.
func endsLinesInCR(s string) bool {
	returns := strings.Count(s, "\r")
	return returns > 0 && returns-strings.Count(s, "\r\n") > strings.Count(s, "\n")
}

// Same reports whether a and b are the same text as far as an editor can tell:
// editors unify line endings, and differ about the BOM and the last newline.
func Same(a, b string) bool {
	plain := func(s string) string {
		return strings.TrimSuffix(LF(strings.TrimPrefix(s, byteOrderMark)), "\n")
	}
	return a == b || plain(a) == plain(b)
}

// KeepEndings returns next with the line endings of prev. A next that has a
// CRLF of its own is taken to mean its endings. A BOM is the encoding's business,
// and is dropped unless there is no prev.
func KeepEndings(prev, next string) string {
	if prev != "" {
		next = strings.TrimPrefix(next, byteOrderMark)
	}
	if !strings.Contains(prev, "\r") || strings.Contains(next, "\r\n") {
		return next
	}
	return endingsOf(prev).replacement(0, len(prev), next)
}

// endings are the line endings of a text.
type endings struct {
	text    string
	usualCR bool // most lines end in a CR alone
}

func endingsOf(s string) endings { return endings{text: s, usualCR: endsLinesInCR(s)} }

// at returns the ending for a new line at offset: that of its own line, or of the line before
// if its own has none. A stray CR is no model for a new line.
func (e endings) at(offset int) string {
	if e.usualCR {
		return "\r"
	}
	i := strings.IndexByte(e.text[offset:], '\n')
	if i >= 0 {
		i += offset
	} else {
		i = strings.LastIndexByte(e.text, '\n')
	}
	if i > 0 && e.text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// replacement returns next, which has no CRLF, as it is to stand in place of the
// text from start to end: a line that was there keeps its bytes, and a new one takes
// the ending of the place where it lands.
func (e endings) replacement(start, end int, next string) string {
	had := slices.Collect(FileLines(e.text[start:end]))
	want := slices.Collect(FileLines(next))
	offsets := []int{start} // in the text, of each line of had and of their end
	for i, line := range had {
		offsets = append(offsets, offsets[i]+len(line))
	}
	lastByte := max(start, end-1)
	var b strings.Builder
	copied := start
	for _, h := range diffLines(Lines(AllLF(e.text[start:end])), Lines(AllLF(next))) {
		b.WriteString(e.text[copied:offsets[h.Start]])
		ending := e.at(min(offsets[h.Start], lastByte))
		added := want[h.ReplStart:h.ReplEnd]
		for i, line := range added {
			if replaced := h.Start + i; replaced < h.End {
				ending = e.at(offsets[replaced])
			}
			// A stray CR belongs with what follows it, so it stays as far from the end as it was.
			if fromEnd := h.End - len(added) + i; fromEnd >= h.Start && strings.HasSuffix(had[fromEnd], "\r") {
				line = strings.Replace(line, "\n", "\r", 1)
			}
			b.WriteString(strings.Replace(line, "\n", ending, 1))
		}
		copied = offsets[h.End]
	}
	b.WriteString(e.text[copied:end])
	return b.String()
}
