package search

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/internal/text"
)

// A Glob picks files by their slash-separated names below a folder.
type Glob struct {
	readings []string // it picks what any of them matches
	negated  bool
}

var escapeBrackets = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)

// ParseGlob reports false if a glob is not valid. One without a slash matches at any depth, and
// a ! before it picks the other files. Brackets also stand for themselves, as in [id].tsx.
func ParseGlob(glob string) (Glob, bool) {
	glob, negated := strings.CutPrefix(text.PlainName(glob), "!")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	readings := slices.Compact([]string{glob, escapeBrackets.Replace(glob)})
	readings = slices.DeleteFunc(readings, func(reading string) bool { return !doublestar.ValidatePattern(reading) })
	return Glob{readings: readings, negated: negated}, len(readings) > 0
}

// Picks reports whether the glob picks a file, which may be known by several names.
func (g Glob) Picks(names ...string) bool {
	return slices.ContainsFunc(names, g.matches) != g.negated
}

func (g Glob) matches(name string) bool {
	name = text.PlainName(name)
	return slices.ContainsFunc(g.readings, func(reading string) bool {
		if !strings.Contains(reading, "/") {
			return doublestar.MatchUnvalidated(reading, path.Base(name))
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(reading, "./"), name)
	})
}

// HasWildcard reports whether a text can only be meant as a glob. Brackets and round
// brackets are too common in the names of routes to tell.
func HasWildcard(s string) bool { return strings.ContainsAny(s, `*?{\`) }
