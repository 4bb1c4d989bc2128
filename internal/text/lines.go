package text

import "strings"

// Lines splits s after each line feed. Joined again, the lines are s.
func Lines(s string) []string {
	lines := strings.SplitAfter(s, "\n")
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// LF returns s with its CRLF line endings turned into LF.
func LF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// Same reports whether a and b are the same text as far as an editor can tell:
// editors unify line endings, and differ about the BOM and the last newline.
func Same(a, b string) bool {
	plain := func(s string) string {
		return strings.TrimSuffix(LF(strings.TrimPrefix(s, byteOrderMark)), "\n")
	}
	return a == b || plain(a) == plain(b)
}

// endingAt returns the line ending in use at offset: that of its own line, or
// of the line before if its own has none.
func endingAt(s string, offset int) string {
	i := strings.IndexByte(s[offset:], '\n')
	if i >= 0 {
		i += offset
	} else {
		i = strings.LastIndexByte(s, '\n')
	}
	if i > 0 && s[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// KeepEndings returns next with the line endings of prev. A next that has a
// CRLF of its own is taken to mean its endings. A BOM is the encoding's business,
// and is dropped unless there is no prev.
func KeepEndings(prev, next string) string {
	if prev != "" {
		next = strings.TrimPrefix(next, byteOrderMark)
	}
	if !strings.Contains(prev, "\r\n") || strings.Contains(next, "\r\n") {
		return next
	}
	return replacement(prev, 0, len(prev), next)
}

// replacement returns next, whose lines end in LF, as it is to stand in place
// of s[start:end]: a line that was there keeps its bytes, and a new one takes
// the ending of the place where it lands.
func replacement(s string, start, end int, next string) string {
	had := Lines(s[start:end])
	want := Lines(next)
	offsets := []int{start} // in s, of each line of had and of their end
	for i, line := range had {
		offsets = append(offsets, offsets[i]+len(line))
	}
	lastByte := max(start, end-1)
	var b strings.Builder
	copied := start
	for _, h := range diffLines(Lines(LF(s[start:end])), want) {
		b.WriteString(s[copied:offsets[h.Start]])
		ending := endingAt(s, min(offsets[h.Start], lastByte))
		for i, added := range want[h.ReplStart:h.ReplEnd] {
			if replaced := h.Start + i; replaced < h.End {
				ending = endingAt(s, offsets[replaced])
			}
			b.WriteString(strings.Replace(added, "\n", ending, 1))
		}
		copied = offsets[h.End]
	}
	b.WriteString(s[copied:end])
	return b.String()
}
