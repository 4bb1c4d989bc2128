package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ReplacePath puts one folder in the place of another wherever a text names it, or a path below it.
// A longer name that only starts or ends like it stays.
func ReplacePath(s, from, to string) string {
	var replaced strings.Builder
	done := 0
	for at := 0; at < len(s); {
		offset := strings.Index(s[at:], from)
		if offset < 0 {
			break
		}
		start := at + offset
		end := start + len(from)
		before, _ := utf8.DecodeLastRuneInString(s[:start])
		after, _ := utf8.DecodeRuneInString(s[end:])
		if isOfName(before) || strings.ContainsRune("~)}", before) || isOfName(after) {
			at = start + 1
			continue
		}
		replaced.WriteString(s[done:start] + to)
		done = end
		at = max(end, start+1)
	}
	return replaced.String() + s[done:]
}

func isOfName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("_.-", r)
}
