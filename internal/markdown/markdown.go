// Package markdown puts what a model, a file or the user wrote into Markdown of ours. It cannot close
// the block that holds it, or make a viewer run or fetch anything.
package markdown

import (
	"cmp"
	"slices"
	"strings"

	"agentd/internal/text"
)

// This file finds only the code in someone's Markdown, and escapes all the rest. A full
// parser does not serve here: goldmark takes seconds over a few kilobytes of nested lists,
// which a model can write, and where viewers differ about what is code it knows only its own
// answer. The tests use it as a second opinion.

// Quote returns someone's Markdown as a block quote, whose end closes all that is open in it.
func Quote(s string) string {
	var b strings.Builder
	for l := range strings.Lines(prose(s)) {
		b.WriteString(">")
		if l != "\n" {
			b.WriteString(" ")
		}
		b.WriteString(l)
	}
	return b.String()
}

// prose returns someone's Markdown with its HTML, links and images as plain text, and with
// its code as it was. Each code block is written anew at the margin, so that no viewer can
// differ from us about what is code.
func prose(s string) string {
	lines := strings.Split(strings.Trim(text.Visible(s), "\n"), "\n")
	hasTables := slices.ContainsFunc(lines, mayUnderlineTable)
	var out []string
	for len(lines) > 0 {
		block, rest, ok := cutCodeBlock(lines)
		if !ok {
			block = escape(lines[0], hasTables)
			rest = lines[1:]
		}
		out = append(out, block)
		lines = rest
	}
	return strings.TrimSpace(strings.Join(out, "\n"))
}

func mayUnderlineTable(l string) bool {
	return strings.Contains(l, "-") && strings.Trim(l, " \t>|:-") == ""
}

// cutCodeBlock returns the fenced block that lines start with, closed if it was not.
func cutCodeBlock(lines []string) (block string, rest []string, ok bool) {
	opening := strings.TrimLeft(lines[0], " \t")
	if !strings.HasPrefix(opening, "```") && !strings.HasPrefix(opening, "~~~") {
		return "", nil, false
	}
	info := strings.TrimLeft(opening, opening[:1])
	if strings.Contains(info, "`") {
		return "", nil, false // it is a code span
	}
	indent := strings.TrimSuffix(lines[0], opening)
	marks := strings.TrimSuffix(opening, info)
	var body strings.Builder
	for i, l := range lines[1:] {
		bare := strings.TrimSpace(l)
		if strings.HasPrefix(bare, marks) && strings.Trim(bare, marks) == "" {
			rest = lines[i+2:]
			break
		}
		body.WriteString(strings.TrimPrefix(l, indent) + "\n")
	}
	return text.Fence(languageIn(info), body.String()), rest, true
}

// languageIn returns what follows an opening fence, if that is just the name of a language.
func languageIn(info string) string {
	language := strings.TrimSpace(info)
	if strings.Trim(strings.ToLower(language), "abcdefghijklmnopqrstuvwxyz0123456789+#-") != "" {
		return ""
	}
	return language
}

// plain disarms text outside code. A backslash would not do for "<", since a bare address
// before it would swallow that.
var plain = strings.NewReplacer("< ", "< ", "<= ", "<= ", "<", "&lt;", "](", `]\(`, "]:", `]\:`, "`", "&#96;")

// escape disarms one line, but for its code spans.
func escape(l string, hasTables bool) string {
	var b strings.Builder
	written := 0
	scanned := 0
	for {
		offset := strings.IndexByte(l[scanned:], '`')
		if offset < 0 {
			return b.String() + plain.Replace(l[written:])
		}
		start := scanned + offset
		span, closed := codeSpan(l[start:])
		scanned = start + len(span)
		before := l[written:start]
		if closed && isCodeEverywhere(before, span, hasTables) {
			b.WriteString(plain.Replace(before) + span)
			written = scanned
		}
	}
}

// isCodeEverywhere reports whether every viewer takes a span for code. It is not so if a
// backslash or a bare address before it, or a table's cell, could cut into it.
func isCodeEverywhere(before, span string, hasTables bool) bool {
	word := before[strings.LastIndexAny(before, " \t")+1:]
	if strings.HasSuffix(word, `\`) || text.Mentions(strings.ToLower(word), "://", "www.") {
		return false
	}
	return !hasTables || !strings.Contains(span, "|")
}

func leadingTicks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }

// codeSpan returns the span that s opens, or just its opening backticks if it is not closed.
func codeSpan(s string) (span string, closed bool) {
	ticks := leadingTicks(s)
	for i := ticks; i < len(s); i++ {
		run := leadingTicks(s[i:])
		i += run
		if run == ticks {
			return s[:i], true
		}
	}
	return s[:ticks], false
}

func oneLine(s string) string { return strings.Join(strings.Fields(text.Visible(s)), " ") }

// Line returns s for the middle of a line of ours.
func Line(s string) string { return escape(oneLine(s), false) }

// active finds the words that a viewer would make bold, or a forge would make a mention or a link to an issue.
var active = text.Pattern(`(^|[\s(])(@[\w/-]+|#\d+|[\w./-]*__[\w./-]*\w)`)

// Literal is like Line, and also puts such words in code spans.
func Literal(s string) string {
	pieces := strings.Split(s, "`")
	for i := 0; i < len(pieces); i += 2 { // the others are code already
		pieces[i] = active().ReplaceAllString(pieces[i], "$1`$2`")
	}
	return Line(strings.Join(pieces, "`"))
}

// Emphasis returns s on a line between marks. Nothing but stars would be a rule.
func Emphasis(marks, s string) string {
	return marks + cmp.Or(strings.Trim(Line(s), "* "), "?") + marks
}

// Code returns s as a code span.
func Code(s string) string { return text.CodeSpan(oneLine(s)) }

// Fence returns s as a code block.
func Fence(language, s string) string { return text.Fence(language, text.Visible(s)) }
