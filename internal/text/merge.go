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

// MergeOverLayout is like [Merge], but where ours has only reformatted lines that theirs changes, theirs wins.
func MergeOverLayout(base, ours, theirs string) (string, bool) {
	plain := LF(base)
	inTheWay := ReformattedAt(plain, LF(ours), Blocks(plain, LF(theirs)))
	if len(inTheWay) > 0 {
		if merged, ok := Merge(ApplyBlocks(plain, inTheWay), LF(ours), LF(theirs)); ok {
			return KeepEndings(ours, merged), true
		}
	}
	return Merge(base, ours, theirs)
}

// MergeFiles is like [MergeOverLayout] for the bytes of three versions of a file. The result is in
// the encoding of ours. It also reports false if one of them is binary.
func MergeFiles(base, ours, theirs []byte) ([]byte, bool) {
	baseText, baseEncoding, baseIsText := Decode(base)
	ourText, ourEncoding, ourIsText := Decode(ours)
	theirText, theirEncoding, theirIsText := Decode(theirs)
	if !baseIsText || !ourIsText || !theirIsText {
		return nil, false
	}
	// A few lines more or less can change the guess at an encoding, or leave nothing to guess by.
	// The bytes need no guess, and their lines end in the same places.
	if mayBeLegacy(base, baseEncoding) && mayBeLegacy(ours, ourEncoding) && mayBeLegacy(theirs, theirEncoding) {
		merged, ok := MergeOverLayout(string(base), string(ours), string(theirs))
		return []byte(merged), ok
	}
	merged, ok := MergeOverLayout(baseText, ourText, theirText)
	if !ok {
		return nil, false
	}
	data, err := ourEncoding.Encode(merged)
	return data, err == nil
}

// mayBeLegacy reports whether data is in an encoding from before Unicode, or fits them all.
func mayBeLegacy(data []byte, e Encoding) bool {
	return isASCII(data) || e.charset.isGuess()
}
