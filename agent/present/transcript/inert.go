package transcript

import (
	"cmp"
	"slices"
	"strings"

	"agentd/internal/text"
)

// quote returns someone's Markdown as a block quote, whose end closes all that is open in it.
func quote(s string) string {
	var lines []string
	for l := range strings.Lines(prose(s)) {
		if l != "\n" {
			l = " " + l
		}
		lines = append(lines, ">"+l)
	}
	return strings.Join(lines, "")
}

// prose returns someone's Markdown with its HTML, links and images as plain text, and with
// its code as it was. Each code block is written anew at the margin, so that no viewer can
// differ from us about what is code.
func prose(s string) string {
	lines := strings.Split(strings.Trim(text.Visible(s), "\n"), "\n")
	tables := slices.ContainsFunc(lines, func(l string) bool { return strings.Contains(l, "-") && strings.Trim(l, " \t>|:-") == "" })
	var out []string
	for len(lines) > 0 {
		block, rest, ok := cutCodeBlock(lines)
		if !ok {
			block, rest = escape(lines[0], tables), lines[1:]
		}
		out, lines = append(out, block), rest
	}
	return strings.TrimSpace(strings.Join(out, "\n"))
}

// cutCodeBlock returns the fenced block that lines start with, closed if it was not.
func cutCodeBlock(lines []string) (block string, rest []string, ok bool) {
	first := strings.TrimLeft(lines[0], " \t")
	if !strings.HasPrefix(first, "```") && !strings.HasPrefix(first, "~~~") {
		return "", nil, false
	}
	language := strings.TrimLeft(first, first[:1])
	if strings.Contains(language, "`") {
		return "", nil, false
	}
	indent, marks := strings.TrimSuffix(lines[0], first), strings.TrimSuffix(first, language)
	var body strings.Builder
	for rest = lines[1:]; len(rest) > 0; {
		l := rest[0]
		rest = rest[1:]
		if bare := strings.TrimSpace(l); strings.HasPrefix(bare, marks) && strings.Trim(bare, marks) == "" {
			break
		}
		body.WriteString(strings.TrimPrefix(l, indent) + "\n")
	}
	if language = strings.TrimSpace(language); strings.Trim(strings.ToLower(language), "abcdefghijklmnopqrstuvwxyz0123456789+#-") != "" {
		language = ""
	}
	return text.Fence(language, body.String()), rest, true
}

// plain disarms text outside code. A backslash would not do for "<", since a bare address
// before it would swallow that.
var plain = strings.NewReplacer("< ", "< ", "<= ", "<= ", "<", "&lt;", "](", `]\(`, "]:", `]\:`, "`", "&#96;")

// escape disarms one line. It keeps the code spans that every viewer takes for such: none
// that a backslash, a bare address or a table's cell could cut into.
func escape(l string, tables bool) string {
	var b strings.Builder
	loose := 0 // where the text starts that is outside code, and not yet written
	for at := 0; at < len(l); {
		start := at + strings.IndexByte(l[at:], '`')
		if start < at {
			break
		}
		ticks := leadingTicks(l[start:])
		span := codeSpan(l[start:], ticks)
		at = start + len(span)
		word := l[loose+strings.LastIndexAny(l[loose:start], " \t")+1 : start]
		if len(span) > ticks && !strings.HasSuffix(word, `\`) && !text.Mentions(strings.ToLower(word), "://", "www.") && (!tables || !strings.Contains(span, "|")) {
			b.WriteString(plain.Replace(l[loose:start]) + span)
			loose = at
		}
	}
	return b.String() + plain.Replace(l[loose:])
}

func leadingTicks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }

// codeSpan returns the span that s opens with so many backticks, or just those if it has no end.
func codeSpan(s string, ticks int) string {
	for i := ticks; i < len(s); i++ {
		run := leadingTicks(s[i:])
		if i += run; run == ticks {
			return s[:i]
		}
	}
	return s[:ticks]
}

func oneLine(s string) string { return strings.Join(strings.Fields(text.Visible(s)), " ") }

// line returns s for the middle of a line of ours.
func line(s string) string { return escape(oneLine(s), false) }

// emphasis returns s on a line between marks. Nothing but stars would be a rule.
func emphasis(marks, s string) string {
	return marks + cmp.Or(strings.Trim(line(s), "* "), "?") + marks
}

func code(s string) string { return text.CodeSpan(oneLine(s)) }

func fence(language, s string) string { return text.Fence(language, text.Visible(s)) }
