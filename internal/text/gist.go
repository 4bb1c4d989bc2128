package text

import (
	"slices"
	"strconv"
	"strings"
)

// SameButLayout reports whether two texts differ only in what formatters change, in any language: spacing
// outside strings, line breaks, quotes, the spelling of numbers, semicolons, trailing commas and grouping brackets.
func SameButLayout(a, b string) bool { return gistOf(a) == gistOf(b) }

// A gist is what is left of a text without its layout.
type gist struct {
	tokens string // each ends in a line feed
	open   int    // how many more round brackets it opens than closes
}

// The patterns of a string within one line, a number and a word. A word takes an
// apostrophe along, so that the one in "don't" opens no string.
const (
	quotedToken = `[bfruBFRU]{0,2}(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`
	numberToken = `0[xXoObB]\w+|(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
	wordToken   = `[\pL\pN_]+(?:'\pL+)?`
)

var tokenPattern = Pattern(quotedToken + "|" + numberToken + "|" + wordToken + `|[^\s;]`)

func gistOf(s string) gist {
	var kept strings.Builder
	open := 0
	tokens := tokenPattern().FindAllString(s, -1)
	for i, token := range tokens {
		next := ""
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		switch {
		case token == "(":
			open++
			continue
		case token == ")":
			open--
			if i == 0 || tokens[i-1] != "(" { // an empty pair is a call
				continue
			}
		case token == "," && slices.Contains([]string{")", "]", "}", ""}, next): // nothing follows it in its list
			continue
		}
		kept.WriteString(plainSpelling(token, next == ":") + "\n")
	}
	return gist{kept.String(), open}
}

var unescapeQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\'`, `'`)

// plainSpelling returns one spelling for all that a formatter may give a string or a number.
func plainSpelling(token string, isKey bool) string {
	if start := strings.IndexAny(token, `"'`); 0 <= start && start < len(token)-1 && token[start] == token[len(token)-1] {
		content := unescapeQuotes.Replace(token[start+1 : len(token)-1])
		if isKey && start == 0 {
			return content // it may lose its quotes
		}
		return strings.ToLower(token[:start]) + `"` + content + `"`
	}
	if token == "." || strings.IndexAny(token, ".0123456789") != 0 {
		return token
	}
	token = strings.ToLower(token)
	if value, err := strconv.ParseFloat(token, 64); err == nil && strings.ContainsAny(token, ".e") {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return token
}
