package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Merge returns ours with the changes from base to theirs made in it too, in the
// line endings of ours. It reports false if both changed the same lines differently.
func Merge(base, ours, theirs string) (string, bool) {
	if ours == base {
		return theirs, true
	}
	base = LF(base)
	edits := slices.Concat(LineEdits(base, LF(ours)), LineEdits(base, LF(theirs)))
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		if conflict(edits[i-1], edits[i]) {
			return "", false
		}
	}
	merged, err := udiff.Apply(base, edits)
	return KeepEndings(ours, merged), err == nil
}

// conflict reports whether two edits, of which a comes first, cannot both be made.
func conflict(a, b Edit) bool {
	overlap := b.Start < a.End
	insertInOnePlace := a.Start == b.End
	joinLines := a.End == b.Start && a.New != "" && !strings.HasSuffix(a.New, "\n")
	return overlap || insertInOnePlace || joinLines
}

// A Merger merges three texts, as [Merge] does.
type Merger func(base, ours, theirs string) (string, bool)

// MergeOverLayout is like [Merge], but where ours has only reformatted lines that theirs changes, theirs wins.
func MergeOverLayout(base, ours, theirs string) (string, bool) {
	return mergeOver(func(_, _ string) bool { return true }, base, ours, theirs)
}

// mergeOver passes over the reformatting that is in the way, if mayPass agrees for each block of it.
func mergeOver(mayPass func(was, is string) bool, base, ours, theirs string) (string, bool) {
	plain := LF(base)
	lines := Lines(plain)
	inTheWay := ReformattedAt(plain, LF(ours), Blocks(plain, LF(theirs)))
	mustStay := func(b Block) bool { return !mayPass(strings.Join(lines[b.Start:b.End], ""), strings.Join(b.Lines, "")) }
	if len(inTheWay) > 0 && !slices.ContainsFunc(inTheWay, mustStay) {
		if merged, ok := Merge(ApplyBlocks(plain, inTheWay), LF(ours), LF(theirs)); ok {
			return KeepEndings(ours, merged), true
		}
	}
	return Merge(base, ours, theirs)
}

// MergeFiles merges the bytes of three versions of a file. The result has the encoding and the line
// endings of ours, unless only theirs has changed those. It also reports false if one of them is binary.
func MergeFiles(merge Merger, base, ours, theirs []byte) ([]byte, bool) {
	baseText, baseEncoding, baseIsText := Decode(base)
	ourText, ourEncoding, ourIsText := Decode(ours)
	theirText, theirEncoding, theirIsText := Decode(theirs)
	if !baseIsText || !ourIsText || !theirIsText {
		return nil, false
	}
	// A few lines more or less can change the guess at an encoding, or leave nothing to guess by.
	// The bytes need no guess, and their lines end in the same places.
	oursMayBeAsBase := mayBeLegacy(base, baseEncoding) && mayBeLegacy(ours, ourEncoding)
	theirsMayBeAsBase := mayBeLegacy(base, baseEncoding) && mayBeLegacy(theirs, theirEncoding)
	if oursMayBeAsBase && theirsMayBeAsBase {
		merged, ok := mergeWithEndings(merge, string(base), string(ours), string(theirs))
		return []byte(merged), ok
	}
	merged, ok := mergeWithEndings(merge, baseText, ourText, theirText)
	if !ok {
		return nil, false
	}
	weKept := oursMayBeAsBase || ourEncoding.String() == baseEncoding.String()
	theyKept := theirsMayBeAsBase || theirEncoding.String() == baseEncoding.String()
	encoding := ourEncoding
	if weKept && !theyKept {
		encoding = theirEncoding
	}
	data, err := encoding.Encode(merged)
	return data, err == nil
}

// mergeWithEndings also brings a change of all line endings, from or to CRLF.
func mergeWithEndings(merge Merger, base, ours, theirs string) (string, bool) {
	merged, ok := merge(base, ours, theirs)
	if onlyEnding(base) != onlyEnding(ours) || onlyEnding(theirs) == "" || onlyEnding(theirs) == onlyEnding(base) {
		return merged, ok
	}
	return strings.ReplaceAll(strings.ReplaceAll(merged, "\r\n", "\n"), "\n", onlyEnding(theirs)), ok
}

// onlyEnding returns LF or CRLF if a text has that one and not the other, and else "".
func onlyEnding(s string) string {
	feeds := strings.Count(s, "\n")
	switch pairs := strings.Count(s, "\r\n"); {
	case feeds > 0 && pairs == 0:
		return "\n"
	case feeds > 0 && pairs == feeds:
		return "\r\n"
	}
	return ""
}

// mayBeLegacy reports whether data is in an encoding from before Unicode, or fits them all.
func mayBeLegacy(data []byte, e Encoding) bool {
	return isASCII(data) || e.charset.isGuess()
}
