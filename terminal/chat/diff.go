package chat

import (
	"fmt"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/terminal/styled"
)

// diffLines draws a unified diff with line numbers, and so many lines around each change. A file is
// named if there are several, or if named is set.
func diffLines(diff string, width, context int, named bool) []string {
	files := text.FileDiffs(diff)
	if len(files) == 0 {
		return styled.Hang("  ", width, styled.Plain.Span(strings.TrimRight(diff, "\n")))
	}
	var lines []string
	for i, file := range files {
		if i > 0 {
			lines = append(lines, "")
		}
		if named || len(files) > 1 {
			lines = append(lines, styled.Hang("  ", width, styled.Bold.Span(file.Name))...)
		}
		lines = append(lines, hunkLines(file.Hunks, width, context)...)
	}
	return lines
}

func hunkLines(hunks string, width, context int) []string {
	source := text.Lines(hunks)
	var lines []string
	var before, after int // the numbers of the next line
	afterGap := false
	for i, line := range source {
		line = strings.TrimRight(line, "\r\n")
		number, style := after, styled.Faint
		switch {
		case strings.HasPrefix(line, "@@"):
			before, after = hunkStart(line)
			afterGap = true
			continue
		case strings.HasPrefix(line, "+"):
			style = styled.Green
			after++
		case strings.HasPrefix(line, "-"):
			number = before
			style = styled.Red
			before++
		case strings.HasPrefix(line, " "):
			before++
			after++
			if !slices.ContainsFunc(source[max(i-context, 0):min(i+context+1, len(source))], isChange) {
				afterGap = true
				continue
			}
		default: // such as the note of a missing line feed
			lines = append(lines, styled.Hang("       ", width, styled.Faint.Span(line))...)
			continue
		}
		if afterGap && len(lines) > 0 {
			lines = append(lines, styled.Faint.Paint("     ⋮"))
		}
		afterGap = false
		mark := styled.Faint.Paint(fmt.Sprintf("%6d ", number)) + style.Paint(line[:1]+" ")
		lines = append(lines, styled.Indent(mark, styled.Fold(style.Paint(line[1:]), width-styled.Width(mark)))...)
	}
	return lines
}

func isChange(line string) bool { return line[0] == '+' || line[0] == '-' }

// hunkStart returns the first lines that a heading such as "@@ -3,7 +3,8 @@" names.
func hunkStart(heading string) (before, after int) {
	_, added, _ := strings.Cut(heading, "+")
	_, _ = fmt.Sscanf(heading, "@@ -%d", &before)
	_, _ = fmt.Sscanf(added, "%d", &after)
	return before, after
}
