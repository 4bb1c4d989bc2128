package text

import (
	"cmp"
	"slices"
	"strings"
)

const blanks = " \t"

// looseMatches finds old in s line by line, ignoring the space around each
// line. Matches whose indentation is exact hide those where it is not.
func looseMatches(s, old, repl string) []match {
	if strings.TrimSpace(old) == "" {
		return nil
	}
	if !strings.HasSuffix(s, "\n") && strings.HasSuffix(old, "\n") {
		// The model may have imagined a newline at the end of the file.
		if found := looseMatches(s+"\n", old, repl); len(found) == 1 && found[0].End > len(s) {
			return []match{{Start: found[0].Start, End: len(s), New: strings.TrimSuffix(found[0].New, "\n")}}
		}
	}
	const maxMatches = 100
	lines := strings.Split(s, "\n")
	want := strings.Split(old, "\n")
	var aligned, shifted []match
	nextLine := 0 // its offset in s
	for i := 0; i+len(want) <= len(lines) && len(aligned)+len(shifted) < maxMatches; i++ {
		lineStart := nextLine
		nextLine += len(lines[i]) + 1
		found, skipped, ok := fit(lines[i:i+len(want)], want)
		if !ok {
			continue
		}
		indents, ok := pairIndents(want, found)
		if !ok {
			continue
		}
		start := lineStart + skipped
		m := match{Start: start, End: start + len(strings.Join(found, "\n")), New: rewrite(want, found, repl, indents, lines)}
		if slices.ContainsFunc(indents, func(p indentPair) bool { return p.model != p.file }) {
			shifted = append(shifted, m)
		} else {
			aligned = append(aligned, m)
		}
	}
	if len(aligned) > 0 {
		return aligned
	}
	return shifted
}

// fit returns the parts of lines that want stands for, and how many bytes of
// the first line come before them. Of several lines, the first may start in
// mid-line if it has no indentation, and the last may end in mid-line.
func fit(lines, want []string) (found []string, skipped int, ok bool) {
	last := len(want) - 1
	first := lines[0]
	final := lines[last]
	for i, line := range lines {
		have := strings.Trim(line, blanks)
		need := strings.Trim(want[i], blanks)
		switch {
		case i == last && want[i] == "":
			final = ""
		case i == 0 && want[i] == "":
			first = ""
		case have == need:
		case need == "" || last == 0:
			return nil, 0, false
		case i == 0 && indentOf(want[i]) == "" && strings.HasSuffix(have, need) && !inWord(have, len(have)-len(need)):
			first = line[strings.LastIndex(line, need):]
		case i == last && strings.HasSuffix(want[i], need) && strings.HasPrefix(have, need) && !inWord(have, len(need)):
			final = indentOf(line) + need
		default:
			return nil, 0, false
		}
	}
	found = slices.Clone(lines)
	found[0] = first
	found[last] = final
	return found, len(lines[0]) - len(found[0]), true
}

// inWord reports whether offset i, which is at neither end of s, splits a word.
func inWord(s string, i int) bool {
	return IsWordPart(rune(s[i-1])) && IsWordPart(rune(s[i]))
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, blanks))] }

func isBlank(line string) bool { return len(indentOf(line)) == len(line) }

// width measures an indentation, with a tab as four columns.
func width(indent string) int { return len(indent) + 3*strings.Count(indent, "\t") }

// An indentPair is an indentation that the model wrote, and the file's for it.
type indentPair struct{ model, file string }

// pairIndents pairs the indentation of want with that of found, shallowest
// first. It fails if the two nest differently, since that is other code. A first
// line without indentation proves nothing: models often start at its first word.
func pairIndents(want, found []string) ([]indentPair, bool) {
	var pairs []indentPair
	for i := range want {
		if !isBlank(want[i]) {
			pairs = append(pairs, indentPair{indentOf(want[i]), indentOf(found[i])})
		}
	}
	startsAtMargin := len(pairs) > 1 && !isBlank(want[0]) && pairs[0].model == ""
	if !startsAtMargin {
		return sortByDepth(pairs)
	}
	rest, ok := sortByDepth(pairs[1:])
	if !ok {
		return nil, false
	}
	// Keep the first line only if the whole block was shifted to the margin.
	if width(rest[0].model) < width(rest[0].file) {
		if whole, ok := sortByDepth(pairs); ok {
			return whole, true
		}
	}
	return rest, true
}

// sortByDepth returns the distinct pairs, shallowest first. It fails unless the model's
// indentations and the file's are in the same order.
func sortByDepth(pairs []indentPair) ([]indentPair, bool) {
	byModel := func(a, b indentPair) int { return cmp.Compare(width(a.model), width(b.model)) }
	byFile := func(a, b indentPair) int { return cmp.Compare(width(a.file), width(b.file)) }
	pairs = slices.Clone(pairs)
	slices.SortStableFunc(pairs, byModel)
	pairs = slices.Compact(pairs)
	for i := 1; i < len(pairs); i++ {
		if byModel(pairs[i-1], pairs[i]) != byFile(pairs[i-1], pairs[i]) {
			return nil, false
		}
	}
	return pairs, true
}

// rewrite returns repl as it is to stand in place of found: the lines that it
// shares with want are the file's own, and the rest are indented to fit.
func rewrite(want, found []string, repl string, indents []indentPair, file []string) string {
	next := strings.Split(repl, "\n")
	modelStep, fileStep := indentSteps(indents, slices.Concat(want, next), file)
	var out []string
	kept := 0
	for _, h := range diffLines(want, next) {
		out = append(out, found[kept:h.Start]...)
		for _, line := range next[h.ReplStart:h.ReplEnd] {
			switch {
			case isBlank(line):
			case len(out) == 0 && indentOf(line) == "" && indentOf(want[0]) == "":
				line = indentOf(found[0]) + line
			default:
				line = reindent(indentOf(line), indents, modelStep, fileStep) + strings.TrimLeft(line, blanks)
			}
			out = append(out, line)
		}
		kept = h.End
	}
	return strings.Join(append(out, found[kept:]...), "\n")
}

// indentSteps returns the width of one level of the model's indentation, and
// one level of the file's.
func indentSteps(indents []indentPair, model, file []string) (int, string) {
	first := indents[0]
	last := indents[len(indents)-1]
	step := smallestStep(model)
	switch {
	case strings.HasPrefix(last.file, "\t") || last.file == "" && slices.ContainsFunc(file, startsWithTab):
		if tabs := strings.Count(last.file, "\t") - strings.Count(first.file, "\t"); tabs > 0 {
			step = (width(last.model) - width(first.model)) / tabs
		}
		return max(step, 1), "\t"
	case slices.ContainsFunc(model, startsWithTab):
		return width("\t"), strings.Repeat(" ", smallestStep(file))
	case width(last.model) > width(first.model):
		scaled := step * (len(last.file) - len(first.file)) / (width(last.model) - width(first.model))
		return step, strings.Repeat(" ", max(scaled, 1))
	}
	return 1, " "
}

func startsWithTab(line string) bool { return strings.HasPrefix(line, "\t") }

// smallestStep returns the least change of indentation between two lines, other
// than the single space that aligns a comment.
func smallestStep(lines []string) int {
	var step, previous int
	for _, line := range lines {
		if isBlank(line) {
			continue
		}
		now := width(indentOf(line))
		if d := max(now-previous, previous-now); d > 1 && (step == 0 || d < step) {
			step = d
		}
		previous = now
	}
	if step == 0 || step > 4 && step%4 == 0 {
		return 4
	}
	return step
}

// reindent translates one of the model's indentations, counting levels from
// the nearest that is known.
func reindent(indent string, known []indentPair, modelStep int, fileStep string) string {
	base := known[0]
	for _, pair := range known {
		if width(pair.model) <= width(indent) {
			base = pair
		}
	}
	extra := width(indent) - width(base.model)
	levels := extra / modelStep
	if extra < 0 {
		return base.file[:max(len(base.file)+levels*len(fileStep), 0)]
	}
	return base.file + strings.Repeat(fileStep, levels) + strings.Repeat(" ", extra%modelStep)
}
