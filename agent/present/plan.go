package present

import (
	"fmt"
	"strings"

	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/internal/text"
)

// A Plan is the checklist of a job. It is replaced, and never changed.
type Plan struct {
	Goal     string `json:"goal"`
	Progress string `json:"progress"` // such as "2 of 5 tasks"
	Closed   int    `json:"closed"`
	Current  int    `json:"current"` // the index of the task in hand, or -1
	Tasks    []Task `json:"tasks"`
}

// A Task is one item of a [Plan].
type Task struct {
	Title  string      `json:"title"`
	Status plan.Status `json:"status"`
	State  string      `json:"state"` // the status in words
	Depth  int         `json:"depth"`
	Remark string      `json:"remark,omitempty"`
	Check  string      `json:"check,omitempty"`
	Result string      `json:"result,omitempty"`

	Line string `json:"-"` // all of it as plain text
}

var noPlan = &Plan{Current: -1, Tasks: []Task{}}

func init() {
	on(func(p *Presenter, e event.Plan) { p.plan = planOf(e) })
	on(func(p *Presenter, _ event.Prompt) {
		if p.plan.Closed == len(p.plan.Tasks) && !p.last.start.IsSideRun() {
			p.plan = noPlan // a finished plan says nothing of the next job
		}
	})
}

func planOf(e event.Plan) *Plan {
	shown := &Plan{Goal: e.Goal, Current: -1, Tasks: []Task{}}
	depths := event.Depths(e.Tasks)
	for i, t := range e.Tasks {
		switch {
		case t.Status == plan.Done || t.Status == plan.Skipped:
			shown.Closed++
		case t.Status == plan.InProgress || shown.Current < 0: // a subtask follows its parent
			shown.Current = i
		}
		shown.Tasks = append(shown.Tasks, Task{
			Title: t.Title, Status: t.Status, State: text.Spaced(string(t.Status)), Depth: depths[i],
			Remark: remarkOn(t), Check: t.Check, Result: t.Result,
			Line: event.Checkbox(t.Status) + " " + t.Caption(),
		})
	}
	shown.Progress = fmt.Sprintf("%d of %s", shown.Closed, text.Count(len(shown.Tasks), "task"))
	return shown
}

func remarkOn(t event.Task) string {
	switch {
	case t.Verified:
		return "verified"
	case t.Status == plan.Done:
		return "not verified"
	case t.Status == plan.Skipped:
		return "skipped"
	case t.Attempts > 0:
		return text.Count(t.Attempts, "failed attempt")
	}
	return ""
}

// String returns the plan as a checklist in plain text.
func (p *Plan) String() string {
	lines := []string{"Plan: " + text.Brief(p.Goal, 200)}
	for _, task := range p.Tasks {
		lines = append(lines, strings.Repeat("  ", task.Depth+1)+task.Line)
	}
	return strings.Join(lines, "\n")
}

// WithChecks is like String, with each task's check below it.
func (p *Plan) WithChecks() string {
	lines := []string{"Plan: " + p.Goal}
	for _, task := range p.Tasks {
		indent := strings.Repeat("  ", task.Depth+1)
		lines = append(lines, indent+task.Line)
		if task.Check != "" {
			lines = append(lines, indent+"    check: "+task.Check)
		}
	}
	return strings.Join(lines, "\n")
}
