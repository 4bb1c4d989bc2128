package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/agent/plan"
	"agentd/internal/text"
)

// A Plan is the whole plan of an autonomous run. It comes whenever that has changed.
type Plan struct {
	Goal  string `json:"goal"`
	Tasks []Task `json:"tasks"` // in working order; a subtask follows its parent
}

// A Task is one item of a [Plan].
type Task struct {
	ID       int    `json:"id"`
	Title    string `json:"title"`
	Status   string `json:"status"` // pending, in_progress, done or skipped
	Parent   int    `json:"parent,omitempty"`
	Check    string `json:"check,omitempty"`
	Result   string `json:"result,omitempty"`
	Verified bool   `json:"verified,omitempty"` // agentd ran its check, and that passed
	Attempts int    `json:"attempts,omitempty"` // that failed
}

// A planRecord is a change to the plan that agentd itself makes.
type planRecord struct{ plan.Change }

func (Plan) eventType() string       { return "plan" }
func (planRecord) eventType() string { return "plan" }
func (Report) eventType() string     { return "report" }

// planChange returns what a record does to the plan, or nil.
func planChange(r record) *plan.Change {
	switch r := r.(type) {
	case resultRecord:
		return r.Plan
	case planRecord:
		return &r.Change
	}
	return nil
}

func planEvent(p *plan.Plan) Plan { return Plan{p.Goal, publicTasks(p.Tasks)} }

func publicTasks(tasks []*plan.Task) []Task {
	all := make([]Task, len(tasks))
	for i, t := range tasks {
		all[i] = Task{t.ID, t.Title, string(t.Status), t.Parent, t.Check, t.Result, t.Verified, t.Attempts}
	}
	return all
}

// Progress says in a few words how far the plan has come.
func (p Plan) Progress() string {
	closed, doing := 0, ""
	for _, t := range p.Tasks {
		switch plan.Status(t.Status) {
		case plan.Done, plan.Skipped:
			closed++
		case plan.InProgress:
			doing = ": " + text.Brief(t.Title, 80)
		case plan.Pending:
		}
	}
	return fmt.Sprintf("%d of %s%s", closed, text.Count(len(p.Tasks), "task"), doing)
}

// String returns the plan as a checklist.
func (p Plan) String() string {
	lines, depths := []string{"Plan: " + text.Brief(p.Goal, 200)}, map[int]int{}
	for _, t := range p.Tasks {
		depths[t.ID] = depths[t.Parent] + 1
		lines = append(lines, strings.Repeat("  ", depths[t.ID])+t.String())
	}
	return strings.Join(lines, "\n")
}

// String returns the task as a line of a checklist, which claims only what was checked.
func (t Task) String() string {
	mark, state := " ", ""
	switch plan.Status(t.Status) {
	case plan.Done:
		if mark, state = "x", " (not verified)"; t.Verified {
			state = " (verified: " + text.Brief(t.Check, 80) + ")"
		}
	case plan.Skipped:
		mark, state = "-", " (skipped: "+text.Brief(cmp.Or(t.Result, "no reason given"), 200)+")"
	case plan.InProgress, plan.Pending:
		if t.Status == string(plan.InProgress) {
			mark = ">"
		}
		if t.Attempts > 0 {
			state = " (" + text.Count(t.Attempts, "failed attempt") + ")"
		}
	}
	return fmt.Sprintf("[%s] %d. %s%s", mark, t.ID, text.Brief(t.Title, 200), state)
}

// A Report is agentd's own account of an autonomous run, which costs no call. It comes
// just before the [Result], however the run ended.
type Report struct {
	Text    string    `json:"text"` // all the rest, for a person
	Tasks   []Task    `json:"tasks"`
	Dropped []Task    `json:"dropped,omitempty"` // not done when the model replaced their plan
	Earlier []Task    `json:"earlier,omitempty"` // done by then
	Files   []string  `json:"files"`             // changed since the user's prompt
	Git     []string  `json:"git,omitempty"`     // the branches and the like that changed since then
	Rebuilt []string  `json:"rebuilt,omitempty"` // and the folders such as node_modules
	Refused []Refusal `json:"refused,omitempty"`
	Turns   int       `json:"turns"`
	Checked bool      `json:"checked"` // auto.check has passed
}

func (r Report) String() string { return r.Text }

func (p *pilot) report(result Result) Report {
	c := &p.conversation
	r := Report{Tasks: publicTasks(c.plan.Tasks), Files: p.changedFiles(c.turns()), Turns: p.Turn, Checked: p.checked}
	lines := []string{fmt.Sprintf("Report: completed on turn %d", p.Turn)}
	if result.Stop != Completed {
		lines[0] = strings.TrimSuffix(fmt.Sprintf("Report: stopped (%s) on turn %d: %s", result.Stop, p.Turn, result.Detail), ": ")
	}
	row := func(label, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("  %-8s", label)+fmt.Sprintf(format, args...))
	}
	done, skipped := result.Tasks.Done, result.Tasks.Skipped
	verified := len(slices.DeleteFunc(slices.Clone(r.Tasks), func(t Task) bool { return !t.Verified }))
	row("tasks", "%d done, of which %d verified; %d skipped; %d left", done, verified, skipped, len(r.Tasks)-done-skipped)
	for _, line := range strings.Split(planEvent(&c.plan).String(), "\n")[1:] {
		row("", "%s", line[2:])
	}
	for _, t := range publicTasks(c.plan.Earlier) {
		list, label := &r.Dropped, "dropped"
		if t.Status == string(plan.Done) {
			list, label = &r.Earlier, "earlier"
		}
		*list = append(*list, t)
		row(label, "%v, of a plan that was replaced", t)
	}
	switch check := text.Brief(p.redact(p.settings.Auto.Check), 200); {
	case check == "":
		row("check", "none, since auto.check is not set")
	case p.checked:
		row("check", "passed: %s", check)
	default:
		row("check", "has not passed: %s", check)
	}
	row("files", "%s", cmp.Or(firstOf(r.Files), "none changed"))
	if r.Git = changedSince(c.inGit, c.turns()); len(r.Git) > 0 {
		row("git", "%s", firstOf(r.Git))
	}
	if r.Rebuilt = changedSince(c.rebuilt, c.turns()); len(r.Rebuilt) > 0 {
		row("rebuilt", "%s", firstOf(r.Rebuilt))
	}
	for _, refusal := range p.refusals.all() {
		refusal = Refusal{p.redact(refusal.Reason), p.redact(refusal.Setting)}
		r.Refused = append(r.Refused, refusal)
		row("refused", "%s", text.Brief(refusal.Reason, 300))
		if refusal.Setting != "" {
			row("", "to allow it: %s", refusal.Setting)
		}
	}
	money := "the cost is unknown"
	if result.Cost != nil {
		money = fmt.Sprintf("$%.4f of $%.2f", *result.Cost, p.Cost)
	}
	row("used", "%d of %s, %s", min(p.Turn, p.Turns), text.Count(p.Turns, "turn"), money)
	r.Text = strings.Join(lines, "\n")
	return r
}

// firstOf lists as many names as a person would read.
func firstOf(names []string) string {
	const most = 30
	if len(names) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// changedSince returns, in order, the names that were last changed in some turn or later.
func changedSince(turns map[string]int, since int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(turns)), func(name string) bool { return turns[name] < since })
}

// changedFiles returns the names of the files that the agent has changed, from a turn on.
func (r *Run) changedFiles(since int) []string {
	names := []string{}
	for _, path := range changedSince(r.conversation.changed, since) {
		names = append(names, nameIn(r.conversation.dir, path))
	}
	return names
}
