package plan

import (
	"fmt"
	"strings"

	"agentd/internal/text"
)

// Listing returns the plan as the model reads it, in at most about so many bytes. Where
// that is too few for everything, the details go first, and then the ends of the titles.
func (p *Plan) Listing(most int) string {
	if len(p.Tasks) == 0 {
		return "There is no plan yet. Call create_plan."
	}
	const (
		lineOverhead = 30 // about what a line's number and status take
		shortestLine = 20
		currentLine  = 3000 // the current task gets so much, however many others there are
		longestGoal  = 1000
	)
	share := max(most/len(p.Tasks)-lineOverhead, shortestLine)
	var b strings.Builder
	fmt.Fprintf(&b, "Goal: %s\n", text.Brief(p.Goal, longestGoal))
	current := p.Current()
	for _, t := range p.Tasks {
		line := t.Title
		if t.Parent != 0 {
			line = fmt.Sprintf("(part of %d) %s", t.Parent, line)
		}
		line += t.details()
		if t != current {
			line = text.Brief(line, share)
		}
		line = text.Brief(line, max(share, currentLine))
		fmt.Fprintf(&b, "%d. [%s] %s\n", t.ID, t.Status, line)
	}
	return b.String()
}

func (t *Task) details() string {
	var b strings.Builder
	add := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, " | %s: %s", label, value)
		}
	}
	add("check", t.Check)
	add("result", t.Result)
	add("notes", strings.Join(t.Notes, " / "))
	add("files", strings.Join(t.Files, ", "))
	if t.Attempts > 0 {
		b.WriteString(" | " + text.Count(t.Attempts, "failed attempt"))
	}
	return b.String()
}

// Revision tells the model to find another way to do a task.
func (t *Task) Revision() string {
	return fmt.Sprintf("Do not try task %d the same way again. Revise the plan: note why it failed with add_task_note, "+
		"and add an alternative with add_task. Skip the task only as the last resort, with the reason as its result.", t.ID)
}
