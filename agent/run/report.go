package run

import (
	"context"
	"fmt"
	"time"

	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// A reporter writes agentd's own account of an autonomous run. A line can name code in backticks.
type reporter struct {
	event.Report
	run         *Run
	mode        *autonomous
	result      event.Result
	differences []changes.Difference

	section string // that begins with the next line
}

func (a *autonomous) report(r *Run, result event.Result) event.Report {
	state := r.session.State
	turn := min(state.Run.Turn, a.limits.Turns) // the turn for wrapping up is not counted
	b := &reporter{run: r, mode: a, result: result, differences: changes.Net(state.Work.Since(0))}
	b.Report = event.Report{
		Headline: text.Join(": ", fmt.Sprintf("Report: %s on turn %d", result.Stop.Words(), turn), result.Detail),
		Tasks:    event.TasksOf(state.Plan.Tasks),
		Files:    state.Changed.Files.Since(state.Turns),
		Git:      state.Changed.InGit.Since(state.Turns),
		Rebuilt:  state.Changed.Rebuilt.Since(state.Turns),
		Refused:  r.calls.Refused(),
		Turns:    state.Run.Turn,
		Checked:  a.audit.passed(),
	}
	b.section = "Needs your attention"
	b.addAttention()
	b.section = "Attempts"
	b.addAttempts()
	b.section = "Changes"
	b.addGit()
	b.addDiffstat()
	b.section = "Tasks and checks"
	b.addTasks()
	b.addReplaced()
	b.addCheck()
	b.section = "The run"
	b.addUse()
	b.Text = b.Markdown()
	return b.Report
}

func (b *reporter) addLine(line event.ReportLine) {
	line.Section = b.section
	line.Text = b.run.session.Redact(line.Text)
	b.section = ""
	b.Lines = append(b.Lines, line)
}

// add adds a fact, or without a label a detail of the last one.
func (b *reporter) add(label, words string) { b.addLine(event.ReportLine{Label: label, Text: words}) }

// addCode adds a command, or lines of output, as a detail.
func (b *reporter) addCode(depth int, code string) {
	if code != "" {
		b.addLine(event.ReportLine{Depth: depth, Text: code, Code: true})
	}
}

func (b *reporter) addGit() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	branch, commits := b.run.checkout().History(ctx, b.run.calls.Env.Home, b.run.session.Work.Since(0))
	if branch != "" {
		b.add("branch", text.CodeSpan(branch))
	}
	if len(commits) > 0 {
		b.add("commits", fmt.Sprint(len(commits)))
	}
	b.addFirst(len(commits), func(i int) string { return text.Brief(b.run.session.Redact(commits[i]), 200) })
	if len(b.Git) > 0 {
		b.add("git", "changed "+listNames(b.Git, func(name string) string { return name }))
	}
}

// addFirst adds as many details as a person would read.
func (b *reporter) addFirst(count int, detail func(i int) string) {
	for i := range min(count, mostListed) {
		b.add("", detail(i))
	}
	if count > mostListed {
		b.add("", fmt.Sprintf("and %d more", count-mostListed))
	}
}

func (b *reporter) addTasks() {
	tasks := b.run.session.Plan.Tasks
	verified := 0
	for _, task := range tasks {
		if task.Verified {
			verified++
		}
	}
	counts := b.result.Tasks
	left := counts.Total - counts.Done - counts.Skipped
	b.add("tasks", fmt.Sprintf("%d done, of which %d verified; %d skipped; %d left", counts.Done, verified, counts.Skipped, left))
	for i, depth := range event.Depths(b.Tasks) {
		b.addTask(depth, b.Tasks[i])
	}
}

func (b *reporter) addTask(depth int, task event.Task) {
	b.addLine(event.ReportLine{Status: task.Status, Depth: depth, Text: task.Caption()})
	if task.Result != "" && task.Status != plan.Skipped {
		b.addLine(event.ReportLine{Depth: depth + 1, Text: text.Brief(task.Result, 1000)})
	}
	b.addCode(depth+1, task.Check)
}

// addReplaced adds the tasks of the plans that the model has replaced.
func (b *reporter) addReplaced() {
	tasks := event.TasksOf(b.run.session.Plan.Earlier)
	if len(tasks) > 0 {
		b.add("earlier", "the model replaced its plan, which had these tasks")
	}
	for _, task := range tasks {
		if task.Status == plan.Done {
			b.Earlier = append(b.Earlier, task)
		} else {
			b.Dropped = append(b.Dropped, task)
		}
		b.addTask(0, task)
	}
}

func (b *reporter) addCheck() {
	command := b.run.session.Run.Auto.Check
	switch {
	case command == "":
		b.add("check", "none, since auto.check is not set")
	case b.Checked:
		b.add("check", "auto.check passed")
	default:
		b.add("check", "auto.check has not passed")
	}
	b.addCode(0, command)
	if b.result.Stop == event.Unverified && b.run.session.Run.Attempt == nil && !b.mode.limits.CheckMayChange && len(b.doubtsAboutTests()) == 0 {
		b.add("", "The tests and the check count as you had them, unless you pass `--check-may-change`.")
	}
}

// addUse sets the turns and the money against their limits, which also cover a run that this one took over.
func (b *reporter) addUse() {
	limits := b.mode.limits
	spending := b.result.Spending
	money := "the cost is unknown"
	if spending.Cost != nil {
		money = text.Dollars(limits.Spent+*spending.Cost) + " of " + text.Budget(limits.Cost)
		if b.run.session.Run.Attempt != nil {
			money += ", which is the limit for all attempts together"
		}
		if spending.Estimated || limits.Estimated {
			money = "at most " + money
		}
	}
	b.add("time", text.Duration(max(time.Since(limits.Began).Round(time.Second), time.Second)))
	b.add("used", fmt.Sprintf("%d of %s, %s", min(b.Turns, limits.Turns), text.Count(limits.Turns, "turn"), money))
	if resumes := b.run.session.Work.Resumes; resumes > 0 {
		b.add("resumed", text.Count(resumes, "time")+", after a crash or a closed editor. The time includes the pauses")
	}
}

// mostListed is how many names a person would read.
const mostListed = 30

func listNames(names []string, show func(string) string) string {
	var shown []string
	for _, name := range names[:min(len(names), mostListed)] {
		shown = append(shown, show(name))
	}
	if len(names) > mostListed {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-mostListed))
	}
	return text.Join(", ", shown...)
}

func listFiles(names []string) string { return listNames(names, nameInCode) }

func nameInCode(name string) string { return text.CodeSpan(text.Brief(name, 300)) }
