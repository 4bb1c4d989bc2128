// Package transcript writes a session as Markdown.
//
// What a model, a file or the user wrote stays in its place: it cannot close the block
// that holds it, pass for another speaker, or make a viewer run or fetch anything.
package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/internal/text"
)

// Markdown returns a session's events as a document.
func Markdown(session agent.Session, events []agent.Event) string {
	blocks := []string{"# Session " + session.ID}
	for _, event := range events {
		blocks = append(blocks, blocksOf(event)...)
	}
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n") + "\n"
}

func blocksOf(event agent.Event) []string {
	switch e := event.(type) {
	case agent.Prompt:
		return message(e.Text, e.About)
	case agent.Steering:
		return message(e.Text, e.About)
	case agent.Notice:
		return []string{"**Told to the model:**", quote(e.Text)}
	case agent.Text:
		return []string{quote(e.Text)}
	case agent.Explanation:
		return []string{"**Asked why, the model said:**", quote(e.Text)}
	case agent.ToolResult:
		return call(e)
	case agent.Question:
		return []string{"**Question**", fence("text", strings.TrimSpace(e.Text+"\n"+e.Details))}
	case agent.Answer:
		return []string{"**Your answer:** " + line(cmp.Or(e.Choice, "none"))}
	case agent.Warning:
		return []string{"**Warning:** " + line(e.Text)}
	case agent.Undo:
		return []string{"**Undo**", fence("text", e.String())}
	case agent.Report:
		return []string{Report(e.Text)}
	case agent.Turn, agent.Compaction:
		return aside(fmt.Sprint(e))
	case agent.Plan:
		return aside(e.Progress())
	case agent.Rollback:
		return aside(e.Reason)
	case agent.Result:
		return aside(Outcome(e))
	}
	return nil
}

func message(words, about string) []string {
	if about != "" {
		about = "About " + code(about)
	}
	return []string{"## You", quote(words), about, "## Agent"}
}

func aside(s string) []string { return []string{emphasis("*", s)} }

func call(result agent.ToolResult) []string {
	const most = 20
	blocks := []string{emphasis("**", result.Tool)}
	if subject := strings.TrimSpace(result.Subject); strings.Contains(subject, "\n") {
		blocks = append(blocks, fence("text", subject))
	} else if subject != "" {
		blocks[0] += " " + code(subject)
	}
	if result.Diff != "" {
		return append(blocks, fence("diff", result.Diff))
	}
	lines := text.Lines(result.Text)
	if len(lines) > most {
		lines = slices.Replace(lines, most/2, len(lines)-most/2, "["+text.Count(len(lines)-most, "more line")+"]\n")
	}
	return append(blocks, fence("text", strings.Join(lines, "")))
}

// Report returns the report of an autonomous run under its title.
func Report(report string) string { return "**Report**\n\n" + fence("text", report) }

// Outcome says how a run ended, and why, as plain text.
func Outcome(result agent.Result) string {
	return strings.TrimSuffix(result.Summary()+": "+result.Detail, ": ")
}
