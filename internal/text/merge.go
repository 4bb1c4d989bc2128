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
	if merged, ok := Merge(base, ours, theirs); ok {
		return merged, true
	}
	base = LF(base)
	changed := Blocks(base, LF(theirs))
	inTheWay := slices.DeleteFunc(Reformatted(base, LF(ours)), func(layout Block) bool {
		return !slices.ContainsFunc(changed, func(b Block) bool { return layout.Overlaps(b.Start, b.End) })
	})
	merged, ok := Merge(ApplyBlocks(base, inTheWay), LF(ours), LF(theirs))
	return KeepEndings(ours, merged), ok
}
