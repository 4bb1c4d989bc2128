package search

import (
	"bytes"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
)

// A Pattern finds the lines that match a regular expression.
//
// Go's regexp is slow on bulk text, so a pattern first looks for literals of
// which every match must hold one, and runs the expression on their lines alone.
// In Go's own source that makes seconds into a fraction of one for alternatives, for
// ignoring case and, with a shape, for a pattern that has no literal.
type Pattern struct {
	re      *regexp.Regexp
	needles []needle // nil if no literal is required
	shape   *shape   // in place of needles that are missing or too short
}

// Compile parses an RE2 expression.
func Compile(expr string) (*Pattern, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	p := &Pattern{re: re, needles: required(tree)}
	if s := shapeOf(tree); s != nil && (p.needles == nil || cost(p.needles) >= 1) {
		p.needles, p.shape = nil, s
	}
	return p, nil
}

// required returns literals of which every match of re holds one, or nil.
func required(re *syntax.Regexp) []needle {
	const most = 16
	switch re.Op {
	case syntax.OpLiteral:
		if n, ok := newNeedle(re.Rune, re.Flags&syntax.FoldCase != 0); ok {
			return []needle{n}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		var best []needle
		for _, sub := range re.Sub {
			if found := required(sub); found != nil && (best == nil || cost(found) < cost(best)) {
				best = found
			}
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, sub := range re.Sub {
			found := required(sub)
			if all = append(all, found...); found == nil || len(all) > most {
				return nil
			}
		}
		return all
	}
	return nil
}

// cost guesses how often the needles occur: the shorter, the more often.
func cost(needles []needle) float64 {
	total := 0.0
	for _, n := range needles {
		total += 1 / float64(len(n.text)*len(n.text))
	}
	return total
}

// A Line is a line that matched, or one near it.
type Line struct {
	Number    int
	Text      []byte // without its ending
	At        int    // where the match starts
	IsContext bool   // it is only near a match
}

// Lines yields the lines of data that match.
func (p *Pattern) Lines(data []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		next := slices.Repeat([]int{-1}, len(p.needles))
		number, counted := 1, 0
		for from := 0; from < len(data); {
			at := p.candidate(data, from, next)
			if at == len(data) {
				return
			}
			start := from + bytes.LastIndexByte(data[from:at], '\n') + 1
			line, _, _ := bytes.Cut(data[start:], []byte("\n"))
			from = start + len(line) + 1
			line = bytes.TrimSuffix(line, []byte("\r"))
			if !p.re.Match(line) {
				continue
			}
			number += bytes.Count(data[counted:start], []byte("\n"))
			counted = start
			if !yield(Line{Number: number, Text: line, At: p.re.FindIndex(line)[0]}) {
				return
			}
		}
	}
}

// LinesWithContext is like Lines, and also yields so many lines before and after each, none of them twice.
func (p *Pattern) LinesWithContext(data []byte, context int) iter.Seq[Line] {
	if context == 0 {
		return p.Lines(data)
	}
	return func(yield func(Line) bool) {
		unread := data
		number := 0    // of the last line that has been read
		lastAfter := 0 // the last line of the context of the match before
		next := func() Line {
			var line []byte
			line, unread, _ = bytes.Cut(unread, []byte("\n"))
			number++
			return Line{Number: number, Text: bytes.TrimSuffix(line, []byte("\r")), IsContext: true}
		}
		for match := range p.Lines(data) {
			for line := next(); number < match.Number; line = next() {
				isNear := number <= lastAfter || number >= match.Number-context
				if isNear && !yield(line) {
					return
				}
			}
			if !yield(match) {
				return
			}
			lastAfter = number + context
		}
		for number < lastAfter && len(unread) > 0 {
			if !yield(next()) {
				return
			}
		}
	}
}

// candidate returns the first offset from from on that is in a line worth
// matching, or len(data). next remembers where each needle was last found.
func (p *Pattern) candidate(data []byte, from int, next []int) int {
	if p.shape != nil {
		return from + p.shape.index(data[from:])
	}
	if p.needles == nil {
		return from
	}
	for i, n := range p.needles {
		if next[i] < from {
			next[i] = from + n.index(data[from:])
		}
	}
	return slices.Min(next)
}
