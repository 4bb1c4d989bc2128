package chat

import (
	"fmt"
	"strings"
	"time"

	"agentd/agent/present"
	"agentd/agent/tool"
	"agentd/internal/text"
	"agentd/terminal/styled"
)

// An extent is how many lines of a call are shown.
type extent struct{ subject, diff, context, output, rowsOfLine int }

var (
	brief = extent{subject: 3, diff: 40, context: 1, output: 6, rowsOfLine: 2}
	whole = extent{subject: 1e6, diff: 1e6, context: 1e6, output: 1e6, rowsOfLine: 1e6}
)

var callStyles = map[present.CallState]styled.Style{present.CallDone: styled.Green, present.CallFailed: styled.Red}

func callBlock(row present.Row, width int, most extent) block {
	lines := append(callHeading(row, width, most), callResult(row.Call, width, most)...)
	return block{lines: lines, brief: len(lines) == 1}
}

func callHeading(row present.Row, width int, most extent) []string {
	call := row.Call
	facts := []string{row.Remark}
	if call.Diff != "" {
		facts = append(facts, fmt.Sprintf("+%d -%d", call.Added, call.Removed))
	}
	if call.Seconds >= 2 {
		facts = append(facts, clock(time.Duration(call.Seconds*float64(time.Second))))
	}
	after := remark(text.Join(", ", facts...))
	lines := styled.Wrap(width-2, styled.Bold.Span(text.Brief(call.Verb, 60)), styled.Plain.Span(" "+row.Text), after)
	if len(lines) > most.subject+1 {
		lines = append(lines[:most.subject], styled.Line(styled.Faint.Span("…"), after))
	}
	return styled.Indent(callStyles[call.State].Paint(row.Sign)+" ", lines)
}

// callResult draws a diff, a failure, or the end of a command's output. What the agent merely read is left out.
func callResult(call *present.Call, width int, most extent) []string {
	switch {
	case call.Diff != "":
		lines := diffLines(call.Diff, width, most.context, !call.NamesItsFile())
		if more := len(lines) - most.diff; more > 1 {
			lines = append(lines[:most.diff], styled.Faint.Paint("  "+omission(more)))
		}
		return lines
	case call.Refused && call.ExitCode != nil: // its check has failed
		_, output, _ := strings.Cut(call.Output, "\n")
		return outputLines(output, styled.Faint, width, most)
	case call.Refused:
		why, _, _ := strings.Cut(call.Output, "\n")
		if most != whole {
			why = text.FirstSentence(why) // the rest is advice to the model
		}
		return gutter([]string{why}, styled.Red, width, most.rowsOfLine)
	case call.Kind == tool.Runs || call.Kind == tool.Watches:
		return outputLines(withoutStatus(call), styled.Faint, width, most)
	}
	return nil
}

// withoutStatus returns a command's output without a last line that only repeats the heading.
func withoutStatus(call *present.Call) string {
	if call.ExitCode == nil {
		return call.Output
	}
	return strings.TrimSuffix(strings.TrimSpace(call.Output), fmt.Sprint("exit status ", *call.ExitCode))
}

func omission(lines int) string {
	return "… " + text.Count(lines, "more line") + " (Ctrl+O shows all)"
}

func outputLines(output string, style styled.Style, width int, most extent) []string {
	output = strings.TrimRight(output, " \r\n")
	if output == "" {
		return nil
	}
	lines := strings.Split(text.LF(output), "\n")
	if earlier := len(lines) - most.output; earlier > 1 {
		lines = append([]string{omission(earlier)}, lines[earlier:]...)
	}
	return gutter(lines, style, width, most.rowsOfLine)
}

// gutter draws lines of output under their command, each on so many rows at most.
func gutter(lines []string, style styled.Style, width, mostRows int) []string {
	const mark = "  │ "
	room := width - styled.Width(mark)
	var drawn []string
	for _, line := range lines {
		rows := styled.Wrap(room, style.Span(line))
		if len(rows) > mostRows {
			rows = rows[:mostRows]
			rows[mostRows-1] = styled.Cut(rows[mostRows-1]+style.Paint(" …"), room)
		}
		for _, row := range rows {
			drawn = append(drawn, styled.Faint.Paint(mark)+row)
		}
	}
	return drawn
}
