package chat

import (
	"strings"

	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/present"
	"agentd/internal/text"
	"agentd/terminal/styled"
)

// checklist draws a whole plan, with the check of each task that is still open.
func checklist(p *present.Plan, width int) []string {
	lines := styled.Wrap(width, styled.Bold.Span("Plan: "+text.Brief(p.Goal, 400)), styled.Faint.Span(" ("+p.Progress+")"))
	for _, task := range p.Tasks {
		mark := taskMark(task)
		lines = append(lines, styled.Hang(mark, width, styled.Plain.Span(task.Title), remark(task.Remark))...)
		if task.Check != "" && task.Status != plan.Done {
			indent := strings.Repeat(" ", styled.Width(mark))
			lines = append(lines, styled.Hang(indent, width, styled.Faint.Span("check: "), styled.Cyan.Span(task.Check))...)
		}
	}
	return lines
}

// tasksInHand draws a few tasks around the present one, a line each.
func tasksInHand(p *present.Plan, most int) []string {
	if p.Closed == len(p.Tasks) {
		return nil
	}
	first := max(min(p.Current-1, len(p.Tasks)-most), 0)
	var lines []string
	for _, task := range p.Tasks[first:min(first+most, len(p.Tasks))] {
		style := styled.Faint
		if task.Status == plan.InProgress {
			style = styled.Plain
		}
		lines = append(lines, taskMark(task)+style.Paint(task.Title))
	}
	if len(p.Tasks) > most {
		lines = append(lines, styled.Faint.Paint("  "+p.Progress))
	}
	return lines
}

var taskStyles = map[plan.Status]styled.Style{plan.Done: styled.Green, plan.InProgress: styled.Cyan, plan.Skipped: styled.Yellow}

func taskMark(task present.Task) string {
	return strings.Repeat("  ", task.Depth+1) + taskStyles[task.Status].Paint(event.Checkbox(task.Status)) + " "
}
