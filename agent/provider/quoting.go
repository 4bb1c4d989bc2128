package provider

import (
	"strings"
	"unicode"
)

// quoteMarks are those with which a sentence can quote a tag.
const quoteMarks = "\"'“‘„«「"

// A quoting follows Markdown as it streams in, to tell a tag that is meant from one that is
// only shown. The zero value is at the start of a text.
type quoting struct {
	last        rune // 0 at the start
	lastVisible rune

	lineBegun  bool // the line has more than white space
	indent     int
	blockQuote bool

	fence       delimiter // that opened the code block; of length 0 outside one
	onFenceLine bool
	span        int       // the backticks that opened the code in this line, if any did
	run         delimiter // that the text ends with, and which may yet grow
}

// A delimiter is a run of backticks or tildes.
type delimiter struct {
	char       rune
	length     int
	beginsLine bool
}

func (q *quoting) read(text string) {
	for _, r := range text {
		if r != q.run.char {
			q.endRun(r)
		}
		if r == '`' || r == '~' {
			q.extendRun(r)
		}
		q.advance(r)
	}
}

func (q *quoting) extendRun(r rune) {
	if q.run.length == 0 {
		q.run = delimiter{char: r, beginsLine: !q.lineBegun}
	}
	q.run.length++
}

// endRun takes in the delimiter that next comes after, if there is one.
func (q *quoting) endRun(next rune) {
	const shortestFence = 3
	run := q.run
	q.run = delimiter{}
	switch {
	case run.length == 0:
	case q.fence.length > 0:
		endsLine := next == '\n' || next == '\r'
		placed := q.onFenceLine || endsLine || run.beginsLine && !unicode.IsLetter(next)
		if placed && run.char == q.fence.char && run.length >= q.fence.length {
			q.fence = delimiter{}
		}
	case q.span > 0:
		if run.char == '`' && run.length == q.span {
			q.span = 0
		}
	case run.length >= shortestFence && (run.char == '`' || run.beginsLine):
		q.fence = run
		q.onFenceLine = true
	case run.char == '`':
		q.span = run.length
	}
}

func (q *quoting) advance(r rune) {
	const tabWidth = 4
	q.last = r
	switch {
	case r == '\n':
		q.lineBegun = false
		q.indent = 0
		q.blockQuote = false
		q.onFenceLine = false
		q.span = 0
	case !unicode.IsSpace(r):
		q.blockQuote = q.blockQuote || r == '>' && !q.lineBegun
		q.lineBegun = true
		q.lastVisible = r
	case q.lineBegun:
	case r == '\t':
		q.indent += tabWidth
	default:
		q.indent++
	}
}

// inFence reports whether a tag that came next would be in a code block.
func (q quoting) inFence() bool {
	q.endRun('<')
	return q.fence.length > 0
}

// quoted reports whether a tag that came next would be code or a quotation.
func (q quoting) quoted() bool {
	q.endRun('<')
	return q.fence.length > 0 || q.span > 0 || q.blockQuote || q.indented() || strings.ContainsRune(quoteMarks, q.last)
}

// indented reports whether the line is set off as code from the text before it.
func (q quoting) indented() bool {
	const codeIndent = 4
	return q.indent >= codeIndent && !q.blank()
}

// blank reports whether there has been only white space.
func (q quoting) blank() bool { return q.lastVisible == 0 }

// midSentence reports whether a tag that came next would be a word of a sentence.
func (q quoting) midSentence() bool {
	return q.lineBegun && (q.last == ' ' || q.last == '(') && !strings.ContainsRune(".!?:>。", q.lastVisible)
}

// afterColon reports whether what comes next has been announced.
func (q quoting) afterColon() bool { return q.lastVisible == ':' || q.lastVisible == '：' }
