package outline

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"agentd/internal/text"
)

// What ends within its line, and can hold a quote that opens nothing.
const (
	shortStrings  = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
	slashComment  = `//.*`
	hashComment   = `#.*`
	regexpLiteral = `(?:^|[=(,:!&|?>]|return)\s*/` + `(?:[^*/\\\[]|` + regexpPart + `)(?:[^/\\\[]|` + regexpPart + `)*/`
	regexpPart    = `\\.|\[(?:[^\]\\]|\\.)*\]`
)

// A quoting finds a language's strings and comments of several lines, in which nothing is declared.
type quoting struct {
	closers map[string]string // by what opens each
	openers []string
	tokens  *regexp.Regexp // matches an opener, or what hides one
	escapes bool           // a backslash hides a closing quote
}

func newQuoting(closers map[string]string, escapes bool, hiding ...string) *quoting {
	q := &quoting{closers: closers, openers: slices.Sorted(maps.Keys(closers)), escapes: escapes}
	var tokens []string
	for _, opener := range q.openers {
		tokens = append(tokens, regexp.QuoteMeta(opener))
	}
	q.tokens = regexp.MustCompile(strings.Join(append(tokens, hiding...), "|"))
	return q
}

// awaitedAfter returns the closer that is awaited after a line, or "", given the one before it.
func (q *quoting) awaitedAfter(line, awaited string) string {
	if q == nil {
		return ""
	}
	for {
		if awaited != "" {
			var closed bool
			if line, closed = q.cutAfter(line, awaited); !closed {
				return awaited
			}
		}
		if !text.Mentions(line, q.openers...) {
			return "" // as for most lines, which are spared the slow expression
		}
		token := q.tokens.FindStringIndex(line)
		awaited = q.closers[line[token[0]:token[1]]]
		line = line[token[1]:]
	}
}

// cutAfter returns what follows a closer in a line.
func (q *quoting) cutAfter(line, closer string) (rest string, closed bool) {
	for i := 0; i < len(line); i++ {
		if rest, closed := strings.CutPrefix(line[i:], closer); closed {
			return rest, true
		}
		if q.escapes && line[i] == '\\' {
			i++
		}
	}
	return "", false
}
