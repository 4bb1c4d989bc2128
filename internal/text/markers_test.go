package text_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentd/internal/text"
	"agentd/test/rig"
)

// Lines such as these are all over a program, and make a diff ambiguous.
var commonLines = []string{"\n", "}\n", "return\n"}

// drawBase returns a text whose other lines occur once each.
func drawBase(t *rapid.T) string {
	var base strings.Builder
	for i := range rapid.IntRange(0, 10).Draw(t, "lines") {
		base.WriteString(rapid.SampledFrom(append([]string{fmt.Sprintf("base %d.\n", i)}, commonLines...)).Draw(t, "line"))
	}
	return drawEnd(t, base.String())
}

// drawSide keeps, deletes, replaces and adds lines. Some of the new ones have the side's name, and some may be the other's too.
func drawSide(t *rapid.T, base, name string) string {
	var side strings.Builder
	for i, line := range append(wholeLines(base), "") {
		own := fmt.Sprintf("%s %d.\n", name, i)
		either := fmt.Sprintf("either %d.\n", i)
		side.WriteString(rapid.SampledFrom([]string{line, line, line, line, "", own, own + line, either, "}\n" + line}).Draw(t, name))
	}
	return drawEnd(t, side.String())
}

func drawEnd(t *rapid.T, s string) string {
	if rapid.IntRange(0, 4).Draw(t, "end") == 4 {
		return strings.TrimSuffix(s, "\n")
	}
	return s
}

// wholeLines returns a text's lines, of which the last too has an end.
func wholeLines(s string) (lines []string) {
	for line := range strings.Lines(s) {
		lines = append(lines, strings.TrimSuffix(line, "\n")+"\n")
	}
	return lines
}

// settle takes one side of each conflict, and returns the lines.
func settle(t *rapid.T, marked, side string) (lines []string) {
	markers := []string{"<<<<<<< ours\n", "=======\n", ">>>>>>> theirs\n"}
	places := []string{"outside", "ours", "theirs"}
	place := 0
	for _, line := range wholeLines(marked) {
		switch {
		case line == markers[place]:
			place = (place + 1) % len(places)
		case slices.Contains(markers, line):
			t.Fatalf("a marker is out of its turn in %q", marked)
		case places[place] == "outside", places[place] == side:
			lines = append(lines, line)
		}
	}
	if places[place] != "outside" {
		t.Fatalf("a conflict has no end in %q", marked)
	}
	return lines
}

func TestMarkersAreOnlyWhereAMergeFails(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		base := drawBase(t)
		ours := drawSide(t, base, "ours")
		theirs := drawSide(t, base, "theirs")
		marked := text.MergeWithMarkers(base, ours, theirs, "ours", "theirs")
		if merged, ok := text.Merge(base, ours, theirs); ok && marked != merged {
			t.Fatalf("%q, %q and %q merge to %q, but with markers to %q", base, ours, theirs, merged, marked)
		}
	})
}

func TestOneSideOfEveryConflictHasAllThatThisSideChanged(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		base := drawBase(t)
		sides := map[string]string{"ours": drawSide(t, base, "ours"), "theirs": drawSide(t, base, "theirs")}
		marked := text.MergeWithMarkers(base, sides["ours"], sides["theirs"], "ours", "theirs")
		for name, side := range sides {
			settled := settle(t, marked, name)
			for _, line := range wholeLines(side) {
				isAdded := !slices.Contains(wholeLines(base), line)
				if isAdded && !slices.Contains(settled, line) {
					t.Fatalf("%s has added %q to %q, which is lost in %q", name, line, base, marked)
				}
			}
			if slices.ContainsFunc(wholeLines(base), func(line string) bool { return slices.Contains(commonLines, line) }) {
				continue // among those, a line can pass for one that the other side has moved
			}
			for _, line := range wholeLines(base) {
				isDeleted := !slices.Contains(wholeLines(side), line)
				if isDeleted && slices.Contains(settled, line) {
					t.Fatalf("%s has deleted %q from %q, which is back in %q", name, line, base, marked)
				}
			}
		}
	})
}
