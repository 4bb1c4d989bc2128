package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Head returns the longest start of s that fits n bytes and splits no character.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for back := 0; n > 0 && back < utf8.UTFMax && !utf8.RuneStart(s[n]); back++ {
		n--
	}
	return s[:n]
}

// Part returns the next part of a text that is read in parts of n bytes. It ends with a line,
// unless that would leave it half empty.
func Part(s string, n int) string {
	part := Head(s, n)
	if end := strings.LastIndexByte(part, '\n'); len(s) > n && end > n/2 {
		return part[:end+1]
	}
	return part
}

// Opening returns the whole lines of s that fit n bytes, or else its whole words. So it leaves no
// part of a secret, which could not be recognised.
func Opening(s string, n int) string {
	if len(s) <= n {
		return s
	}
	end := strings.LastIndexByte(s[:n], '\n')
	if end < n/2 {
		end = strings.LastIndexAny(s[:n], " \t\n")
	}
	return s[:max(end, 0)]
}

// Brief returns s on one line of about n bytes at most.
func Brief(s string, n int) string {
	line := strings.Join(strings.Fields(Head(s, 8*n)), " ")
	if len(line) > n || len(s) > 8*n {
		return Head(line, n) + "…"
	}
	return line
}

// Count returns "1 step", "2 steps" and so on.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Fence returns s as a Markdown code block that nothing in s can close.
func Fence(language, s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}

// CodeSpan returns a line as a Markdown code span that nothing in it can close.
func CodeSpan(line string) string {
	ticks := "`"
	if strings.Contains(line, ticks) {
		line = " " + line + " "
	}
	for strings.Contains(line, ticks) {
		ticks += ticks
	}
	return ticks + line + ticks
}

// Visible spells out the characters in s that could steer a terminal, or make the
// text read other than it is. Tabs and line endings stay.
func Visible(s string) string {
	var b strings.Builder
	for _, r := range withoutCRLF(s) {
		isControl := unicode.IsControl(r) && r != '\n' && r != '\t'
		turnsDirection := '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
		if isControl || turnsDirection {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// FirstSentence returns an error's cause without the advice to the model that follows it.
func FirstSentence(s string) string {
	first, _, _ := strings.Cut(s, ". ")
	return first
}
