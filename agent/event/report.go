package event

import (
	"cmp"
	"fmt"
	"strings"

	"agentd/agent/plan"
	"agentd/internal/markdown"
	"agentd/internal/text"
)

// A Report is agentd's own account of an autonomous run, which costs no call. It comes
// just before the [Result], however the run ended.
type Report struct {
	Text     string       `json:"text"` // the headline and the lines, as Markdown
	Headline string       `json:"headline"`
	Lines    []ReportLine `json:"lines"` // all the rest, for a person

	Tasks   []Task    `json:"tasks"`
	Dropped []Task    `json:"dropped,omitempty"` // not done when the model replaced their plan
	Earlier []Task    `json:"earlier,omitempty"` // done by then
	Files   []string  `json:"files"`             // changed since the user's prompt
	Git     []string  `json:"git,omitempty"`     // the branches and the like that changed since then
	Rebuilt []string  `json:"rebuilt,omitempty"` // and the folders such as node_modules
	Refused []Refusal `json:"refused,omitempty"`
	Turns   int       `json:"turns"`
	Checked bool      `json:"checked"` // auto.check has passed

	Attempts []AttemptOutcome `json:"attempts,omitempty"` // in the report of the best of them
}

// A ReportLine is a fact under a label, or a detail of the last such fact: a task with its status, some code, or words.
type ReportLine struct {
	Section string      `json:"section,omitempty"` // the title of the one that it begins
	Label   string      `json:"label,omitempty"`
	Status  plan.Status `json:"status,omitempty"`
	Depth   int         `json:"depth,omitempty"` // of a detail, from 0
	Code    bool        `json:"code,omitempty"`  // its text is a command or output, and can have several lines
	Text    string      `json:"text"`
}

// A Refusal is something that a run wanted, and was not given without anyone being asked.
type Refusal struct {
	Reason  string `json:"reason"`
	Setting string `json:"setting,omitempty"` // the line that would allow it, if there is one
}

func (Report) Type() string { return "report" }

// Markdown returns the headline and the lines so that they read well in a terminal and in a pull request.
func (r Report) Markdown() string {
	var b strings.Builder
	b.WriteString("## " + markdown.Literal(r.Headline) + "\n")
	for i, line := range r.Lines {
		if line.Section != "" {
			b.WriteString("\n### " + line.Section + "\n")
		}
		if line.Section != "" || i == 0 {
			b.WriteString("\n")
		}
		b.WriteString(line.markdown() + "\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (l ReportLine) markdown() string {
	indent := strings.Repeat("  ", l.Depth+1)
	words := markdown.Literal(l.Text)
	if l.Status != "" {
		words = Checkbox(l.Status) + " " + words
	}
	switch {
	case l.Label != "":
		return "- **" + text.Capitalize(l.Label) + ":** " + words
	case l.Code && strings.Contains(l.Text, "\n"):
		return indent + strings.ReplaceAll(markdown.Fence("text", l.Text), "\n", "\n"+indent)
	case l.Code:
		return indent + "- " + text.CodeSpan(text.Visible(l.Text))
	case l.Status == "" && strings.IndexAny(words, "#>~-+*_=") == 0: // it would begin a block
		return indent + `- \` + words
	}
	return indent + "- " + words
}

// Checkbox returns how a checklist in plain text marks a status.
func Checkbox(status plan.Status) string {
	switch status {
	case plan.Done:
		return "[x]"
	case plan.Skipped:
		return "[-]"
	case plan.InProgress:
		return "[>]"
	default:
		return "[ ]"
	}
}

// Caption returns the task for a checklist, which claims only what was checked.
func (t Task) Caption() string {
	caption := fmt.Sprintf("%d. %s", t.ID, text.Brief(t.Title, 200))
	switch {
	case t.Status == plan.Done && t.Verified:
		return caption + " (verified)"
	case t.Status == plan.Done && t.Check == "":
		return caption + " (not verified: it has no check)"
	case t.Status == plan.Done:
		return caption + " (" + text.Join(": ", "not verified", t.Doubt.Words()) + ")"
	case t.Status == plan.Skipped:
		return caption + " (skipped: " + text.Brief(cmp.Or(t.Result, "no reason given"), 200) + ")"
	case t.Attempts > 0:
		return caption + " (" + text.Count(t.Attempts, "failed attempt") + ")"
	}
	return caption
}

// Depths returns how deep each of some tasks in working order is nested, from 0.
func Depths(tasks []Task) []int {
	depths := make([]int, len(tasks))
	below := map[int]int{} // the depth of a task's parts, by its id
	for i, t := range tasks {
		depths[i] = below[t.Parent]
		below[t.ID] = depths[i] + 1
	}
	return depths
}
