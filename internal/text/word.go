package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Mentions reports whether s contains any of parts.
func Mentions(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// IsWordPart reports whether r can be part of an identifier. All beyond ASCII can, so r
// may also be one byte of a character.
func IsWordPart(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	isDigit := '0' <= r && r <= '9'
	return isLetter || isDigit || r == '_' || r >= utf8.RuneSelf
}
