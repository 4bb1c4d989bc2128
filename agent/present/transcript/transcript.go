// Package transcript writes a session as Markdown.
//
// What a model, a file or the user wrote stays in its place: it cannot close the block
// that holds it, pass for another speaker, or make a viewer run or fetch anything.
package transcript

import (
	"cmp"
	"slices"
	"strings"

	"agentd/agent/present"
	"agentd/agent/tool"
	"agentd/internal/markdown"
	"agentd/internal/text"
)

// Markdown returns a session as a document.
func Markdown(session string, view *present.Presenter) string {
	blocks := []string{"# Session " + session}
	for _, row := range view.Rows() {
		blocks = append(blocks, blocksOf(row)...)
	}
	if plan := view.Plan(); plan.Closed < len(plan.Tasks) {
		blocks = append(blocks, markdown.Fence("text", plan.String()))
	}
	status := view.Status()
	if status.Question != nil {
		blocks = append(blocks, question(status.Question)...)
	}
	for _, waiting := range status.Queued {
		blocks = append(blocks, "**Not read yet**", markdown.Quote(waiting))
	}
	return text.Join("\n\n", blocks...) + "\n"
}

func blocksOf(row present.Row) []string {
	switch row.Kind {
	case present.PromptRow:
		return prompt(row)
	case present.AnswerRow:
		return []string{markdown.Quote(row.Text), aside(row.Remark)}
	case present.ReasoningRow:
		return reasoning(row)
	case present.CallRow:
		return call(row)
	case present.ChoiceRow:
		return append(question(row.Question), "**Your answer:** "+markdown.Line(cmp.Or(row.Question.Choice, "none")))
	case present.WarningRow:
		return []string{"**Warning:** " + markdown.Line(row.Text)}
	case present.ReportRow:
		return []string{row.Report()}
	case present.EndingRow:
		return []string{aside(row.Outcome())}
	}
	if row.Detail != "" {
		return []string{markdown.Fence("text", row.String())}
	}
	return []string{aside(row.String())}
}

func prompt(row present.Row) []string {
	about := ""
	if len(row.About) > 0 {
		about = "About " + markdown.Code(strings.Join(row.About, ", "))
	}
	return []string{"## You", markdown.Quote(row.Text), about, "## Agent"}
}

// reasoning is only an excerpt, since Markdown has no fold. It is no quote, which would pass for the answer.
func reasoning(row present.Row) []string {
	const mostBytes = 1000
	excerpt := text.Ends(strings.TrimSpace(row.Text), mostBytes, present.Shortened)
	return []string{aside(text.Join(", ", "Reasoning", row.Remark)), markdown.Fence("text", excerpt)}
}

func question(q *present.Question) []string {
	return []string{"**Question**", markdown.Fence("text", text.Join("\n", q.Text(), strings.TrimSpace(q.Details)))}
}

func aside(s string) string {
	if s == "" {
		return ""
	}
	return markdown.Emphasis("*", s)
}

func call(row present.Row) []string {
	const most = 20
	blocks := []string{markdown.Emphasis("**", row.Call.Verb)}
	if subject := strings.TrimSpace(row.Text); strings.Contains(subject, "\n") {
		blocks = append(blocks, markdown.Fence("text", subject))
	} else if subject != "" {
		blocks[0] += " " + markdown.Code(subject)
	}
	blocks[0] = text.Join(" ", blocks[0], aside(row.Remark))
	if row.Call.Diff != "" {
		return append(blocks, markdown.Fence("diff", row.Call.Diff))
	}
	lines := text.Lines(row.Call.Output)
	isForTheModel := row.Call.Kind == tool.Plans && !row.Call.Refused // the plan and the report say it for people
	if len(lines) == 0 || isForTheModel {
		return blocks
	}
	if len(lines) > most {
		lines = slices.Replace(lines, most/2, len(lines)-most/2, "["+text.Count(len(lines)-most, "more line")+"]\n")
	}
	return append(blocks, markdown.Fence("text", strings.Join(lines, "")))
}
