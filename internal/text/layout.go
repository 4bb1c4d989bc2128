package text

import (
	"strings"
	"unicode"
)

// SameButLayout reports whether two texts differ only in what formatters change, in any language:
// spacing, line breaks, the kind of quotes, semicolons, trailing commas and grouping brackets.
func SameButLayout(a, b string) bool { return gistOf(a) == gistOf(b) }

// A gist is what is left of a text without its layout.
type gist struct {
	tokens string // each ends in a space
	open   int    // how many more round brackets it opens than closes
}

func gistOf(s string) gist {
	var tokens strings.Builder
	open := 0
	comma := false // it counts only if something follows it in its list
	last := rune(0)
	inWord := false
	for _, r := range s {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
		if inWord && !isWord {
			tokens.WriteByte(' ')
		}
		inWord = isWord
		token := string(r) + " "
		switch {
		case unicode.IsSpace(r), r == ';':
			continue
		case isWord:
			token = string(r)
		case r == ',':
			token = ""
		case r == '\'':
			token = `" `
		case r == '(':
			token = ""
			open++
		case r == ')':
			open--
			if last != '(' { // an empty pair is a call
				token = ""
			}
		}
		if comma && !strings.ContainsRune(")]}", r) {
			tokens.WriteString(", ")
		}
		comma = r == ','
		tokens.WriteString(token)
		last = r
	}
	if inWord {
		tokens.WriteByte(' ')
	}
	return gist{tokens.String(), open}
}

// Reformatted returns the blocks, in order, in which after has lines of before in another layout.
// It finds them among other changes too.
func Reformatted(before, after string) []Block {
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
		found = append(found, Block{Start: s.i, End: s.i + removed, Lines: s.next[s.j : s.j+added]})
		s.i += removed
		s.j += added
	}
	return found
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
