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
	"agentd/internal/text"
)

// Markdown returns a session as a document.
func Markdown(session string, view *present.Presenter) string {
	blocks := []string{"# Session " + session}
	for _, row := range view.Rows() {
		blocks = append(blocks, blocksOf(row)...)
	}
	if plan := view.Plan(); plan.Closed < len(plan.Tasks) {
		blocks = append(blocks, fence("text", plan.String()))
	}
	status := view.Status()
	if status.Question != nil {
		blocks = append(blocks, question(status.Question)...)
	}
	for _, waiting := range status.Queued {
		blocks = append(blocks, "**Not read yet**", quote(waiting))
	}
	return text.Join("\n\n", blocks...) + "\n"
}

func blocksOf(row present.Row) []string {
	switch row.Kind {
	case present.PromptRow:
		return prompt(row)
	case present.AnswerRow:
		return []string{quote(row.Text), aside(row.Remark)}
	case present.ReasoningRow:
		return reasoning(row)
	case present.CallRow:
		return call(row)
	case present.ChoiceRow:
		return append(question(row.Question), "**Your answer:** "+line(cmp.Or(row.Question.Choice, "none")))
	case present.WarningRow:
		return []string{"**Warning:** " + line(row.Text)}
	case present.ReportRow:
		return []string{Report(row.Report())}
	case present.EndingRow:
		return []string{aside(row.Outcome())}
	}
	if row.Detail != "" {
		return []string{fence("text", row.String())}
	}
	return []string{aside(row.String())}
}

func prompt(row present.Row) []string {
	about := ""
	if len(row.About) > 0 {
		about = "About " + code(strings.Join(row.About, ", "))
	}
	return []string{"## You", quote(row.Text), about, "## Agent"}
}

// reasoning is only an excerpt, since Markdown has no fold. It is no quote, which would pass for the answer.
func reasoning(row present.Row) []string {
	const mostBytes = 1000
	excerpt := text.Ends(strings.TrimSpace(row.Text), mostBytes, present.Shortened)
	return []string{aside(text.Join(", ", "Reasoning", row.Remark)), fence("text", excerpt)}
}

func question(q *present.Question) []string {
	return []string{"**Question**", fence("text", text.Join("\n", q.Text(), strings.TrimSpace(q.Details)))}
}

func aside(s string) string {
	if s == "" {
		return ""
	}
	return emphasis("*", s)
}

func call(row present.Row) []string {
	const most = 20
	blocks := []string{emphasis("**", row.Call.Verb)}
	if subject := strings.TrimSpace(row.Text); strings.Contains(subject, "\n") {
		blocks = append(blocks, fence("text", subject))
	} else if subject != "" {
		blocks[0] += " " + code(subject)
	}
	blocks[0] = text.Join(" ", blocks[0], aside(row.Remark))
	if row.Call.Diff != "" {
		return append(blocks, fence("diff", row.Call.Diff))
	}
	lines := text.Lines(row.Call.Output)
	isForTheModel := row.Call.Kind == tool.Plans && !row.Call.Refused // the plan and the report say it for people
	if len(lines) == 0 || isForTheModel {
		return blocks
	}
	if len(lines) > most {
		lines = slices.Replace(lines, most/2, len(lines)-most/2, "["+text.Count(len(lines)-most, "more line")+"]\n")
	}
	return append(blocks, fence("text", strings.Join(lines, "")))
}

// Report returns the report of an autonomous run under its title.
func Report(report string) string { return "**Report**\n\n" + fence("text", report) }
