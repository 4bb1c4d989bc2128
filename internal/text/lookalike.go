package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// PlainName returns the one spelling of all file names that look the same: composed, and with
// ordinary spaces.
func PlainName(name string) string {
	if !utf8.ValidString(name) {
		return name // to map it would make all stray bytes the same
	}
	return strings.Map(plainSpace, norm.NFC.String(name))
}

func plainSpace(r rune) rune {
	if r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// Typed returns s as a model is apt to type it. Each character becomes exactly one, and a stray
// byte the U+FFFD that it is shown as.
func Typed(s string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '‘', '’', '‚', '‛', 'ʼ':
			return '\''
		case '“', '”', '„', '‟':
			return '"'
		case '‐', '‑', '‒', '–', '—', '―', '−':
			return '-'
		}
		return plainSpace(r)
	}, s)
}

// lookAlikeMatches finds old in s where they differ in the kind of their spaces, quotes or dashes.
// Of several matches, only the starts of the first few are given.
func lookAlikeMatches(s, old, repl string) []match {
	typedFile := Typed(s)
	typedOld := Typed(old)
	if typedFile == s && typedOld == old {
		return nil
	}
	matches, _ := spacedMatches(typedFile, typedOld, Typed(repl), false)
	if len(matches) != 1 {
		var starts []match
		for _, m := range matches[:min(len(matches), mostListed+1)] {
			starts = append(starts, match{Start: sameOffset(typedFile, m.Start, s)})
		}
		return starts
	}

	// The edit is made again as if the model had copied the file's own characters.
	found := s[sameOffset(typedFile, matches[0].Start, s):sameOffset(typedFile, matches[0].End, s)]
	copiedOld := respell(typedOld, Typed(found), found)
	matches, _ = spacedMatches(s, copiedOld, respell(repl, old, copiedOld), false)
	return matches
}

// sameOffset turns an offset into one text into that of as many characters into another.
func sameOffset(from string, offset int, to string) int {
	before := utf8.RuneCountInString(from[:offset])
	for at := range to {
		if before == 0 {
			return at
		}
		before--
	}
	return len(to)
}

// respell returns s with what it shares with plain spelled as in own, which has a character for
// each of plain's.
func respell(s, plain, own string) string {
	plainWords := splitWords(plain)
	words := splitWords(s)
	ownWords := make([]string, len(plainWords))
	for i, word := range plainWords {
		length := sameOffset(word, len(word), own)
		ownWords[i] = own[:length]
		own = own[length:]
	}

	// Of two quotes that could be the old closing one, the first is.
	kept := 0
	for kept < min(len(words), len(plainWords)) && words[kept] == plainWords[kept] {
		kept++
	}
	respelled := ownWords[:kept:kept]
	plainWords = plainWords[kept:]
	ownWords = ownWords[kept:]
	words = words[kept:]

	copied := 0
	for _, h := range diffLines(plainWords, words) {
		respelled = append(respelled, ownWords[copied:h.Start]...)
		respelled = append(respelled, words[h.ReplStart:h.ReplEnd]...)
		copied = h.End
	}
	return strings.Join(append(respelled, ownWords[copied:]...), "")
}

// splitWords splits s into its words and each character between them.
func splitWords(s string) []string {
	isOutsideWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var words []string
	for s != "" {
		length := strings.IndexFunc(s, isOutsideWord)
		if length < 0 {
			length = len(s)
		} else if length == 0 {
			_, length = utf8.DecodeRuneInString(s)
		}
		words = append(words, s[:length])
		s = s[length:]
	}
	return words
}
