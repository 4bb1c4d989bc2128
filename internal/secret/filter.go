package secret

import (
	"cmp"
	"slices"
	"strings"
)

// A Filter hides secrets in a text that comes in pieces, however they split one.
type Filter struct {
	set     *Set
	byStart map[byte][]string // the secrets by their first byte, the longest first; nil until it is needed
	held    string            // what may be the start of one
}

// Filter returns a filter for the secrets that are known when it gets its first piece.
func (s *Set) Filter() *Filter { return &Filter{set: s} }

// Next takes a piece, and returns as much of the text as is now safe to show.
func (f *Filter) Next(piece string) string {
	if f.byStart == nil {
		f.byStart = f.set.byStart()
	}
	text := f.held + piece
	decided := f.decidedLength(text)
	f.held = text[decided:]
	return f.set.Redact(text[:decided])
}

// End returns the rest of a text that is whole.
func (f *Filter) End() string {
	rest := f.held
	f.held = ""
	return f.set.Redact(rest)
}

// BreakOff returns the rest of a text that was stopped, unless that is enough of a secret to tell anything.
func (f *Filter) BreakOff() string {
	const mostHarmless = 3
	if len(f.held) > mostHarmless {
		f.held = ""
	}
	return f.End()
}

// decidedLength goes through a text as [Set.Redact] does, up to where a secret may have begun and not ended.
func (f *Filter) decidedLength(text string) int {
	at := 0
	for at < len(text) {
		rest := text[at:]
		length := 1
		for _, value := range f.byStart[rest[0]] {
			if strings.HasPrefix(rest, value) {
				length = len(value)
				break
			}
			if strings.HasPrefix(value, rest) {
				return at
			}
		}
		at += length
	}
	return at
}

func (s *Set) byStart() map[byte][]string {
	s.marksMu.Lock()
	defer s.marksMu.Unlock()
	all := map[byte][]string{}
	for value := range s.marks {
		if value != "" {
			all[value[0]] = append(all[value[0]], value)
		}
	}
	for _, values := range all {
		slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
	return all
}
