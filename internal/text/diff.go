package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// An Edit replaces the bytes from Start to End with New.
type Edit = udiff.Edit

// diffLines compares two lists of lines. The library stops searching after 100
// differences and leaves the rest as one hunk, so large hunks are compared again.
func diffLines(a, b []string) []lcs.Diff {
	var hunks []lcs.Diff
	budget := 1000 // comparisons; enough for 100,000 differences
	var compare func(in lcs.Diff)
	compare = func(in lcs.Diff) {
		budget--
		for _, h := range lcs.DiffLines(a[in.Start:in.End], b[in.ReplStart:in.ReplEnd]) {
			h.Start += in.Start
			h.End += in.Start
			h.ReplStart += in.ReplStart
			h.ReplEnd += in.ReplStart
			large := h.End-h.Start > 1 && h.ReplEnd-h.ReplStart > 1
			if large && h != in && budget > 0 {
				compare(h)
			} else {
				hunks = append(hunks, h)
			}
		}
	}
	compare(lcs.Diff{End: len(a), ReplEnd: len(b)})
	return hunks
}

// LineEdits returns the edits, in order and of whole lines, that turn before
// into after. Each keeps to the natural edges of what it adds or removes.
func LineEdits(before, after string) []Edit {
	// Most edits are small, so the common ends are not even split into lines.
	head := strings.LastIndexByte(before[:commonPrefix(before, after)], '\n') + 1
	tail := commonSuffix(before[head:], after[head:])
	if i := strings.IndexByte(before[len(before)-tail:], '\n'); i >= 0 {
		tail -= i + 1
	} else {
		tail = 0
	}
	a := Lines(before[head : len(before)-tail])
	b := Lines(after[head : len(after)-tail])
	offsets := make([]int, len(a)+1)
	offsets[0] = head
	for i, line := range a {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []Edit
	for _, h := range diffLines(a, b) {
		edits = append(edits, Edit{Start: offsets[h.Start], End: offsets[h.End], New: strings.Join(b[h.ReplStart:h.ReplEnd], "")})
	}
	return alignEdits(before, edits)
}

// Edits is like LineEdits, but each edit is narrowed to the characters that
// differ, so that cursors and marks nearby stay put. No edit starts or ends
// inside a character or a CRLF.
func Edits(before, after string) []Edit {
	edits := LineEdits(before, after)
	for i, e := range edits {
		old := before[e.Start:e.End]
		head := commonPrefix(old, e.New)
		for head > 0 && (splits(old, head) || splits(e.New, head)) {
			head--
		}
		tail := commonSuffix(old[head:], e.New[head:])
		for tail > 0 && (splits(old, len(old)-tail) || splits(e.New, len(e.New)-tail)) {
			tail--
		}
		edits[i] = Edit{Start: e.Start + head, End: e.End - tail, New: e.New[head : len(e.New)-tail]}
	}
	return edits
}

// splits reports whether offset i, which is not 0, is inside a character or a CRLF.
func splits(s string, i int) bool {
	return 0 < i && i < len(s) && (!utf8.RuneStart(s[i]) || s[i-1] == '\r' && s[i] == '\n')
}

// Distance returns how many bytes must be removed and added to turn a into b.
func Distance(a, b string) int {
	total := 0
	for _, e := range Edits(a, b) {
		for _, d := range lcs.DiffBytes([]byte(a[e.Start:e.End]), []byte(e.New)) {
			total += d.End - d.Start + d.ReplEnd - d.ReplStart
		}
	}
	return total
}

// Unified returns the change to the named file as a unified diff.
func Unified(name, before, after string) string {
	// A stray CR that is new to a file stays in its line, where the user can see it.
	plain := LF
	if strings.Contains(withoutCRLF(before), "\r") {
		plain = AllLF
	}
	before = plain(before)
	after = plain(after)
	// The only error is for edits that overlap, and these do not.
	diff, _ := udiff.ToUnified(name, name, before, LineEdits(before, after), udiff.DefaultContextLines)
	return diff
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// FirstChange returns the first line of the old text that a unified diff changes, from 1.
func FirstChange(diff string) int {
	_, hunks, _ := strings.Cut(diff, "\n@@ -")
	line := 0
	_, _ = fmt.Sscanf(hunks, "%d", &line)
	for i, row := range Lines(hunks) {
		if i > 0 && row[0] != ' ' {
			return max(line+i-1, 1)
		}
	}
	return 1
}
