package chat

import (
	"strings"

	"agentd/agent/present"
	"agentd/internal/text"
	"agentd/terminal/markdown"
	"agentd/terminal/styled"
)

var toneStyles = map[present.Tone]styled.Style{
	present.Faint: styled.Faint, present.Success: styled.Faint, present.Warning: styled.Yellow, present.Error: styled.Red,
}

// drawRow draws any row but an answer, which may come in parts.
func drawRow(row present.Row, width int) block {
	switch row.Kind {
	case present.PromptRow:
		return block{lines: promptLines(row.Text, row.About, width)}
	case present.CallRow:
		return callBlock(row, width, brief)
	case present.ReportRow:
		return block{lines: markdown.Render(row.Report(), width)}
	}
	style := toneStyles[row.Tone]
	sign := text.Join("", row.Sign, " ")
	lines := styled.Hang(style.Paint(sign), width, style.Span(row.Text), remark(row.Remark))
	if row.Detail != "" {
		lines = append(lines, styled.Hang("  ", width, style.Span(row.Detail))...)
	}
	return block{lines: lines, brief: len(lines) == 1 && row.Kind != present.EndingRow}
}

// drawWhole draws any row with nothing left out.
func drawWhole(row present.Row, width int) block {
	switch {
	case row.Kind == present.AnswerRow:
		return block{lines: markdown.Render(row.Text, width)}
	case row.Kind == present.PromptRow:
		return block{lines: styled.Hang(promptMark, width, styled.Bold.Span(row.Text))}
	case row.Kind != present.CallRow:
		return drawRow(row, width)
	}
	result := callResult(row.Call, width, whole)
	if len(result) == 0 {
		result = outputLines(row.Call.Output, styled.Faint, width, whole)
	}
	return block{lines: append(callHeading(row, width, whole), result...)}
}

func remark(words string) styled.Span {
	if words == "" {
		return styled.Span{}
	}
	return styled.Faint.Span(" (" + words + ")")
}

// promptLines draw a message of the user's. Of a long one, such as a paste, only the ends show.
func promptLines(message string, about []string, width int) []string {
	const mostBytes, first, last = 20_000, 12, 4
	lines := styled.Wrap(width-len(promptMark), styled.Bold.Span(text.Ends(message, mostBytes, "…")))
	if len(lines) > first+last+1 {
		gap := styled.Faint.Paint("… " + text.Count(len(text.Lines(message)), "line") + " in all")
		lines = append(append(lines[:first:first], gap), lines[len(lines)-last:]...)
	}
	if len(about) > 0 {
		lines = append(lines, styled.Wrap(width-len(promptMark), styled.Faint.Span("with "+strings.Join(about, ", ")))...)
	}
	return styled.Indent(styled.Cyan.With(styled.Bold).Paint(promptMark), lines)
}
