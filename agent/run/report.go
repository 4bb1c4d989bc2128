package run

import (
	"cmp"
	"fmt"
	"strings"

	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/internal/text"
)

// report returns agentd's own account of an autonomous run.
func (a *autonomous) report(r *Run, result event.Result) event.Report {
	state := r.session.State
	turn := min(state.Run.Turn, a.limits.Turns) // the turn for wrapping up is not counted
	report := &reportBuilder{event.Report{
		Headline: text.Join(": ", fmt.Sprintf("Report: %s on turn %d", result.Stop.Words(), turn), result.Detail),
		Tasks:    event.TasksOf(state.Plan.Tasks),
		Files:    state.Changed.Files.Since(state.Turns),
		Git:      state.Changed.InGit.Since(state.Turns),
		Rebuilt:  state.Changed.Rebuilt.Since(state.Turns),
		Refused:  r.calls.Refused(),
		Turns:    state.Run.Turn,
		Checked:  a.checked,
	}}
	report.addTasks(result.Tasks)
	report.addReplaced(event.TasksOf(state.Plan.Earlier))
	report.addCheck(text.Brief(state.Run.Auto.Check, 200))
	report.addChanges()
	report.addRefusals()
	report.addUse(a.limits, result.Spending)
	report.Text = report.Layout()
	return report.Report
}

type reportBuilder struct{ event.Report }

func (b *reportBuilder) add(label, line string) {
	b.Lines = append(b.Lines, event.ReportLine{Label: label, Text: line})
}

func (b *reportBuilder) addTasks(counts event.TaskCounts) {
	verified := 0
	for _, task := range b.Tasks {
		if task.Verified {
			verified++
		}
	}
	left := counts.Total - counts.Done - counts.Skipped
	b.add("tasks", fmt.Sprintf("%d done, of which %d verified; %d skipped; %d left", counts.Done, verified, counts.Skipped, left))
	depths := event.Depths(b.Tasks)
	for i, task := range b.Tasks {
		b.Lines = append(b.Lines, event.ReportLine{Status: task.Status, Depth: depths[i], Text: task.Caption()})
	}
}

func (b *reportBuilder) addReplaced(tasks []event.Task) {
	for _, task := range tasks {
		line := event.ReportLine{Status: task.Status, Text: task.Caption() + ", of a plan that was replaced"}
		if task.Status == plan.Done {
			line.Label = "earlier"
			b.Earlier = append(b.Earlier, task)
		} else {
			line.Label = "dropped"
			b.Dropped = append(b.Dropped, task)
		}
		b.Lines = append(b.Lines, line)
	}
}

func (b *reportBuilder) addCheck(command string) {
	switch {
	case command == "":
		b.add("check", "none, since auto.check is not set")
	case b.Checked:
		b.add("check", "passed: "+command)
	default:
		b.add("check", "has not passed: "+command)
	}
}

func (b *reportBuilder) addChanges() {
	b.add("files", cmp.Or(firstOf(b.Files), "none changed"))
	if len(b.Git) > 0 {
		b.add("git", firstOf(b.Git))
	}
	if len(b.Rebuilt) > 0 {
		b.add("rebuilt", firstOf(b.Rebuilt))
	}
}

func (b *reportBuilder) addRefusals() {
	for _, refusal := range b.Refused {
		b.add("refused", text.Brief(refusal.Reason, 300))
		if refusal.Setting != "" {
			b.add("", "to allow it: "+refusal.Setting)
		}
	}
}

// addUse sets the turns and the money against their limits, which also cover a run that this one took over.
func (b *reportBuilder) addUse(limits event.AutoLimits, spending event.Spending) {
	money := "the cost is unknown"
	if spending.Cost != nil {
		money = text.Dollars(limits.Spent+*spending.Cost) + " of " + text.Budget(limits.Cost)
		if spending.Estimated || limits.Estimated {
			money = "at most " + money
		}
	}
	b.add("used", fmt.Sprintf("%d of %s, %s", min(b.Turns, limits.Turns), text.Count(limits.Turns, "turn"), money))
}

// firstOf lists as many names as a person would read.
func firstOf(names []string) string {
	const most = 30
	if len(names) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
