package text

import (
	"slices"
	"strings"
)

// Reformatted returns the blocks, in order, in which after has lines of before as a formatter may have
// left them. It finds them among other changes too.
func Reformatted(before, after string) []Block {
	imports, sorted := sortedImports(Lines(before), Lines(after))
	if !sorted {
		return laidOutAnew(before, after)
	}
	var above, below []Block
	for _, block := range laidOutAnew(ApplyBlocks(before, []Block{imports}), after) {
		if block.End <= imports.Start {
			above = append(above, block)
		} else if block.Start >= imports.Start+len(imports.Lines) {
			block.Start -= imports.Growth()
			block.End -= imports.Growth()
			below = append(below, block)
		}
	}
	return slices.Concat(above, []Block{imports}, below)
}

// ReformattedAt is like Reformatted, and returns only what belongs to some changed places, which are in order: the
// blocks that overlap one, and all between two if every line there has moved, as when one opens a block and the other closes it.
func ReformattedAt(before, after string, places []Block) []Block {
	all := Reformatted(before, after)
	if len(all) == 0 {
		return nil
	}
	lines := Lines(before)
	moved := make([]bool, len(lines))
	for _, block := range all {
		for i := block.Start; i < block.End; i++ {
			moved[i] = true
		}
	}
	wrapped := make([]bool, len(places)) // the lines above each place, up to the one before
	for i := 1; i < len(places); i++ {
		start := places[i-1].End
		end := places[i].Start
		wrapped[i] = allMoved(lines[start:end], moved[start:end])
	}
	return slices.DeleteFunc(all, func(block Block) bool {
		next := slices.IndexFunc(places, func(place Block) bool { return place.End > block.Start })
		return next < 0 || !block.Overlaps(places[next].Start, places[next].End) && !wrapped[next]
	})
}

// allMoved reports whether each line that is not blank has moved, and there is such a line.
func allMoved(lines []string, moved []bool) bool {
	found := false
	for i, line := range lines {
		if isBlankLine(line) {
			continue
		}
		if !moved[i] {
			return false
		}
		found = true
	}
	return found
}

func laidOutAnew(before, after string) []Block {
	const nearby = 3 // a diff cuts a reformatted block up at the braces and blank lines that it shares with the old
	blocks := Blocks(before, after)
	if len(blocks) == 0 {
		return nil
	}
	oldLines := Lines(before)
	newLines := Lines(after)
	var found []Block
	shift := 0
	for len(blocks) > 0 {
		n := 1
		growth := blocks[0].Growth()
		for ; n < len(blocks) && blocks[n].Start-blocks[n-1].End <= nearby; n++ {
			growth += blocks[n].Growth()
		}
		start := blocks[0].Start
		end := blocks[n-1].End
		search := layoutSearch{old: oldLines[:end], next: newLines[:end+shift+growth], i: start, j: start + shift}
		found = append(found, search.all()...)
		shift += growth
		blocks = blocks[n:]
	}
	return found
}

// A layoutSearch walks through the old lines from i and the next from j, to their ends.
type layoutSearch struct {
	old, next []string
	i, j      int
}

func (s *layoutSearch) all() []Block {
	var found []Block
	for s.i < len(s.old) || s.j < len(s.next) {
		if s.i < len(s.old) && s.j < len(s.next) && s.old[s.i] == s.next[s.j] {
			s.i++
			s.j++
			continue
		}
		removed, added := sameGist(s.old[s.i:], s.next[s.j:])
		if removed+added == 0 {
			s.skipChange()
			continue
		}
		if removed != 1 || added != 1 || !s.changesMeaning() {
			found = append(found, Block{Start: s.i, End: s.i + removed, Lines: s.next[s.j : s.j+added]})
		}
		s.i += removed
		s.j += added
	}
	return found
}

// changesMeaning reports whether the next two lines, whose gists are the same, differ in a way that a person
// means and no formatter would: by brackets alone, or by the block that the indentation puts them in.
func (s *layoutSearch) changesMeaning() bool {
	was := s.old[s.i]
	is := s.next[s.j]
	if withoutBrackets.Replace(was) == withoutBrackets.Replace(is) && !strings.Contains(is, ") =>") {
		return true
	}
	return indentOf(was) != indentOf(is) && !isBlankLine(is) && depthOf(s.old, s.i) != depthOf(s.next, s.j)
}

var withoutBrackets = strings.NewReplacer("(", "", ")", "")

// depthOf counts the blocks around a line that are opened by a colon, as in Python and YAML.
func depthOf(lines []string, at int) int {
	depth := 0
	indent := len(indentOf(lines[at]))
	for i := at - 1; i >= 0 && indent > 0; i-- {
		if isBlankLine(lines[i]) || len(indentOf(lines[i])) >= indent {
			continue
		}
		indent = len(indentOf(lines[i]))
		if code, _, _ := strings.Cut(lines[i], " #"); strings.HasSuffix(strings.TrimSpace(code), ":") {
			depth++
		}
	}
	return depth
}

// skipChange goes on to the nearest lines that say the same again.
func (s *layoutSearch) skipChange() {
	const farthest = 40
	oldGists := gistsOf(s.old[s.i:min(s.i+farthest, len(s.old))])
	newGists := gistsOf(s.next[s.j:min(s.j+farthest, len(s.next))])
	for distance := 1; distance < farthest; distance++ {
		for removed := range distance + 1 {
			added := distance - removed
			if removed >= len(oldGists) || added >= len(newGists) || !startAlike(oldGists[removed], newGists[added]) {
				continue
			}
			if n, _ := sameGist(s.old[s.i+removed:], s.next[s.j+added:]); n > 0 {
				s.i += removed
				s.j += added
				return
			}
		}
	}
	s.i = min(s.i+farthest/2, len(s.old))
	s.j = min(s.j+farthest/2, len(s.next))
}

func gistsOf(lines []string) []gist {
	gists := make([]gist, len(lines))
	for i, line := range lines {
		gists[i] = gistOf(line)
	}
	return gists
}

func startAlike(a, b gist) bool {
	if a.tokens == "" || b.tokens == "" {
		return false
	}
	return strings.HasPrefix(a.tokens, b.tokens) || strings.HasPrefix(b.tokens, a.tokens)
}

// sameGist returns the fewest lines at the start of each list that say the same, or none. A blank
// line says the same as no line.
func sameGist(old, next []string) (removed, added int) {
	const longest = 200
	switch {
	case len(old) > 0 && len(next) > 0 && isBlankLine(old[0]) && isBlankLine(next[0]):
		return 1, 1
	case len(old) > 0 && isBlankLine(old[0]):
		return 1, 0
	case len(next) > 0 && isBlankLine(next[0]):
		return 0, 1
	}
	removed = 1
	added = 1
	for removed <= min(len(old), longest) && added <= min(len(next), longest) {
		was := gistOf(strings.Join(old[:removed], ""))
		is := gistOf(strings.Join(next[:added], ""))
		switch {
		case was == is:
			return removed, added
		case was.tokens == is.tokens && was.open > is.open, was.tokens != is.tokens && strings.HasPrefix(is.tokens, was.tokens):
			removed++
		case strings.HasPrefix(was.tokens, is.tokens):
			added++
		default:
			return 0, 0
		}
	}
	return 0, 0
}
