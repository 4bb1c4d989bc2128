package text

import (
	"slices"
	"strings"
)

// MergeWithMarkers is like [Merge] for texts with plain line ends. Where both sides have changed
// the same lines, it writes both versions between git's markers, under two labels.
func MergeWithMarkers(base, ours, theirs, ourLabel, theirLabel string) string {
	if merged, ok := Merge(base, ours, theirs); ok {
		return merged // a stretch on its own may be aligned otherwise, and then conflict
	}
	lines := Lines(base)
	sides := [2][]Block{Blocks(base, ours), Blocks(base, theirs)}
	var merged strings.Builder
	done := 0
	for len(sides[0])+len(sides[1]) > 0 {
		start, end, taken := takeTouching(&sides)
		stretch := strings.Join(lines[start:end], "")
		our := ApplyBlocks(stretch, taken[0])
		their := ApplyBlocks(stretch, taken[1])
		merged.WriteString(strings.Join(lines[done:start], ""))
		done = end
		if settled, ok := Merge(stretch, our, their); ok {
			merged.WriteString(settled)
			continue
		}
		merged.WriteString("<<<<<<< " + ourLabel + "\n" + withLineEnd(our) + "=======\n" + withLineEnd(their) + ">>>>>>> " + theirLabel + "\n")
	}
	merged.WriteString(strings.Join(lines[done:], ""))
	return merged.String()
}

// takeTouching takes from two lists of blocks the first, and all that touch it or each other. It returns the
// lines that they cover, and the blocks as counted from there.
func takeTouching(sides *[2][]Block) (start, end int, taken [2][]Block) {
	first := slices.Concat(sides[0][:min(1, len(sides[0]))], sides[1][:min(1, len(sides[1]))])
	start = slices.MinFunc(first, func(a, b Block) int { return a.Start - b.Start }).Start
	end = start
	for grew := true; grew; {
		grew = false
		for i := range sides {
			if len(sides[i]) == 0 || sides[i][0].Start > end {
				continue
			}
			block := sides[i][0]
			sides[i] = sides[i][1:]
			taken[i] = append(taken[i], Block{Start: block.Start - start, End: block.End - start, Lines: block.Lines})
			end = max(end, block.End)
			grew = true
		}
	}
	return start, end, taken
}

func withLineEnd(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}

// HasMarkers reports whether a text has the first or the last marker of a conflict under some labels.
func HasMarkers(s, ourLabel, theirLabel string) bool {
	return Mentions("\n"+AllLF(s)+"\n", "\n<<<<<<< "+ourLabel+"\n", "\n>>>>>>> "+theirLabel+"\n")
}
