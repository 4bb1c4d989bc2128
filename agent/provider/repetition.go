package provider

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A model that has fallen into a loop writes the same until its output limit. But data repeats
// too, so the limits depend on what is repeated. docs/replies.md has the false alarms that they give.
const (
	// A sentence is stale once it has been written so often, and prose loops after so many
	// bytes of stale sentences with nothing new between them.
	freshCopies    = 4
	mostStaleProse = 16 << 10

	// Anything else loops when so many bytes are copies of one piece.
	mostRepeatedWords     = 16 << 10
	mostRepeatedArguments = 32 << 10
	longestPeriod         = 4 << 10

	// A reply that has run into its output limit needs less, since the model has not ended it.
	staleProseAtLimit    = 1 << 10
	repeatedWordsAtLimit = 4 << 10
	countingAtLimit      = 4 << 10 // of sentences that are stale but for their numbers
)

var wholeNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d+\b`) })

// A cycleWatch looks for a stream that ends in copies of one piece.
type cycleWatch struct {
	checked int // the stream's length at the last look
	strikes int
}

// loops is given all of the stream so far. It takes several looks in a row, since a loop comes
// token by token: what a server sends in one or two pieces, the model has finished.
func (w *cycleWatch) loops(stream string, most int) bool {
	const (
		stride      = 1 << 10
		mostStrikes = 3
	)
	if len(stream) >= w.checked+stride {
		w.checked = len(stream)
		if endsInCycle(stream, most) {
			w.strikes++
		} else {
			w.strikes = 0
		}
	}
	return w.strikes >= mostStrikes
}

// endsInCycle reports whether the last n bytes of s also stand a little earlier, which makes them periodic.
func endsInCycle(s string, n int) bool {
	if len(s) <= n {
		return false
	}
	from := max(len(s)-n-min(longestPeriod, n/4), 0)
	return strings.Contains(s[from:len(s)-1], s[len(s)-n:])
}

// A wordsWatch looks for a loop in a reply's text or thought. Beside exact cycles, it finds
// sentences that come again and again in any order.
type wordsWatch struct {
	cycle cycleWatch

	read       int // bytes of the stream
	start      int // of the sentence that is being read
	place      quoting
	copies     map[string]int
	staleProse int
}

// loops is given all of the stream so far.
func (w *wordsWatch) loops(stream string) bool {
	if len(stream) < w.read {
		*w = wordsWatch{} // the stream has been restated
	}
	w.readOn(stream)
	return w.staleProse >= mostStaleProse || w.cycle.loops(stream, mostRepeatedWords)
}

func (w *wordsWatch) readOn(stream string) {
	for ; w.read < len(stream); w.read++ {
		if endsSentence(stream[:w.read+1]) {
			w.count(stream[w.start : w.read+1])
			w.start = w.read + 1
		}
	}
}

// loopedAtLimit judges a stream that the output limit has ended.
func (w *wordsWatch) loopedAtLimit(stream string) bool {
	if w.staleProse >= staleProseAtLimit || endsInCycle(stream, repeatedWordsAtLimit) {
		return true
	}
	var unnumbered wordsWatch
	unnumbered.readOn(wholeNumber().ReplaceAllString(stream, "0"))
	return unnumbered.staleProse >= countingAtLimit
}

func endsSentence(s string) bool {
	switch last := len(s) - 1; s[last] {
	case '\n':
		return true
	case ' ':
		return last > 0 && strings.IndexByte(".!?", s[last-1]) >= 0
	}
	return strings.HasSuffix(s, "。")
}

func (w *wordsWatch) count(sentence string) {
	// The place is that of the sentence's own line, before its end begins another.
	line := strings.TrimSuffix(sentence, "\n")
	w.place.read(line)
	isCode := w.place.inFence() || w.place.indented()
	w.place.read(sentence[len(line):])
	words := strings.TrimSpace(sentence)
	if words == "" {
		return
	}
	if w.copies == nil {
		w.copies = map[string]int{}
	}
	w.copies[words]++
	if w.copies[words] <= freshCopies {
		w.staleProse = 0
	} else if !isCode && isProse(words) {
		w.staleProse += len(sentence)
	}
}

// isProse reports whether a sentence is a few words, and no row of a table or line of code.
func isProse(sentence string) bool {
	const fewestWords = 3
	words := len(strings.Fields(sentence))
	letters := 0
	for _, r := range sentence {
		if unicode.IsLetter(r) {
			letters += len(string(r))
		}
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			words++ // these scripts have no spaces
		}
	}
	return words >= fewestWords && letters*2 > len(sentence) && !strings.ContainsAny(sentence, "|\t{}<>=")
}
