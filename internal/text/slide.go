package text

import (
	"slices"
	"strings"
)

// Among equal lines, what was only added or only removed can be shown in several places. A diff
// picks any, and may so start a new function at the closing brace of the one before.

// maxSlide is how many lines an edit is moved at most.
const maxSlide = 100

// alignEdits moves each edit of whole lines that only adds or removes to its most natural place.
// One that can reach its neighbour joins it.
func alignEdits(before string, edits []Edit) []Edit {
	var aligned []Edit
	for i, e := range edits {
		if last := len(aligned) - 1; last >= 0 {
			if joined, ok := joinEdits(before, aligned[last], e); ok {
				e = joined
				aligned = aligned[:last]
			}
		}
		top := 0
		if len(aligned) > 0 {
			top = aligned[len(aligned)-1].End
		}
		bottom := len(before)
		if i+1 < len(edits) {
			bottom = edits[i+1].Start
		}
		aligned = append(aligned, bestPlace(before, placesOf(before, e, top, bottom)))
	}
	return aligned
}

// joinEdits makes one edit of two, if one of them can be moved to touch the other.
func joinEdits(before string, upper, lower Edit) (Edit, bool) {
	lower = placesOf(before, lower, upper.End, lower.End)[0]
	places := placesOf(before, upper, upper.Start, lower.Start)
	upper = places[len(places)-1]
	return Edit{Start: upper.Start, End: lower.End, New: upper.New + lower.New}, upper.End == lower.Start
}

// placesOf returns the edits between two offsets that have the same effect as e, from the top down.
func placesOf(before string, e Edit, top, bottom int) []Edit {
	places := []Edit{e}
	if e.New != "" && e.Start < e.End || !strings.HasSuffix(movedLines(before, e), "\n") {
		return places
	}
	for up := e; len(places) < maxSlide && up.Start > top; {
		line := lastLine(before[:up.Start])
		if line != lastLine(movedLines(before, up)) {
			break
		}
		up.Start -= len(line)
		up.End -= len(line)
		if up.New != "" {
			up.New = line + strings.TrimSuffix(up.New, line)
		}
		places = append(places, up)
	}
	slices.Reverse(places)
	for down := e; len(places) < 2*maxSlide && down.End < bottom; {
		line := firstLine(before[down.End:])
		if line != firstLine(movedLines(before, down)) {
			break
		}
		down.Start += len(line)
		down.End += len(line)
		if down.New != "" {
			down.New = strings.TrimPrefix(down.New, line) + line
		}
		places = append(places, down)
	}
	return places
}

// movedLines returns what an edit adds, or else what it removes.
func movedLines(before string, e Edit) string {
	if e.New != "" {
		return e.New
	}
	return before[e.Start:e.End]
}

// bestPlace returns the last of the places whose two edges are the most natural.
func bestPlace(before string, places []Edit) Edit {
	if len(places) == 1 {
		return places[0]
	}
	cost := func(e Edit) int {
		moved := movedLines(before, e)
		return edgeCost(before[:e.Start], moved) + edgeCost(moved, before[e.End:])
	}
	best := places[0]
	for _, place := range places[1:] {
		if cost(place) <= cost(best) {
			best = place
		}
	}
	return best
}

// edgeCost says how unnatural it is to cut between two texts. The best cut follows a blank line,
// and comes before something that begins far to the left.
func edgeCost(above, below string) int {
	const (
		beforeBlank  = 1
		midParagraph = 4
		beforeCloser = 50
	)
	cost := 0
	switch {
	case isBlankLine(lastLine(above)):
	case isBlankLine(firstLine(below)):
		cost = beforeBlank
	default:
		cost = midParagraph
	}
	next := firstLine(strings.TrimLeft(below, "\r\n"))
	code := strings.TrimLeft(next, " \t")
	cost += 2 * (len(next) - len(code))
	if closesBlock(strings.TrimSpace(code)) {
		cost += beforeCloser
	}
	return cost
}

func closesBlock(code string) bool {
	if slices.Contains([]string{"end", "end)", "end,", "fi", "done", "esac"}, code) {
		return true
	}
	return strings.IndexAny(code, "})]") == 0 || strings.HasPrefix(code, "</")
}

func isBlankLine(line string) bool { return strings.TrimSpace(line) == "" }

func firstLine(s string) string {
	if end := strings.IndexByte(s, '\n'); end >= 0 {
		return s[:end+1]
	}
	return s
}

func lastLine(s string) string {
	return s[strings.LastIndexByte(strings.TrimSuffix(s, "\n"), '\n')+1:]
}
