package present

import (
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/internal/text"
)

// An Ending is how a run ended. Its row's text says so in a few words, its detail says why,
// and its remark what agentd has seen of the work.
type Ending struct {
	Stop    event.Stop `json:"stop"`
	Answer  string     `json:"answer"`
	Report  string     `json:"report,omitempty"`
	Actions []string   `json:"actions"` // what the user may want to do next, the likeliest first
	Plan    string     `json:"-"`       // the one that the run has proposed, as plain text
	Steps   int        `json:"-"`
}

// The actions of an [Ending].
const (
	SetKey = "set_key"
	Setup  = "setup"
	Resume = "resume"

	StartPlan      = "start_plan"
	StartPlanAlone = "start_plan_alone"
)

func init() {
	on(func(p *Presenter, e event.Start) {
		p.Interrupt()
		p.beforeRun = p.scene()
		p.cuts = nil
		p.proposed = false
		p.workspace = e.Workspace
		p.run = &activity{}
		p.last = lastRun{start: e}
	})
	on((*Presenter).end)
}

// Interrupt ends a run that has no result, since its process is gone.
func (p *Presenter) Interrupt() {
	if p.run != nil {
		p.copy.change() // no result says what it has done
		p.end(event.Result{Stop: event.Interrupted, Steps: p.run.replies, Spending: p.last.spending})
	}
}

func (p *Presenter) end(result event.Result) {
	p.abandonCalls()
	p.closeQuestion("")
	row := rowOfResult(result)
	if p.run != nil {
		row.Ending.Report = p.run.report
		p.endKind(&row, result)
	}
	p.add(row)
	p.run = nil
	p.last.outcome = row.Text
	p.last.spending = result.Spending
	p.earlier = p.earlier.Plus(result.Spending)
}

// endKind takes in the end of a run that did not work on a task, and says what it did instead.
func (p *Presenter) endKind(row *Row, result event.Result) {
	start := p.last.start
	if start.Kind == "" {
		return
	}
	if result.Evidence == nil || result.Evidence.Files == 0 {
		row.Remark = "" // nobody expects a change of it
	}
	if start.IsSideRun() {
		p.proposed = p.beforeRun.proposed
		row.Ending.Actions = slices.DeleteFunc(row.Ending.Actions, func(action string) bool { return action == Resume })
	}
	if start.Kind == event.Reviewing {
		p.context = p.beforeRun.context
	}
	if result.Stop != event.Completed {
		return
	}
	steps := text.Count(result.Steps, "step")
	switch start.Kind {
	case event.Planning:
		p.proposed = true
		row.Ending.Plan = p.plan.WithChecks()
		row.Text = text.Join(", ", "Planned in "+steps, costOf(result))
		row.Ending.Actions = []string{StartPlan, StartPlanAlone}
	case event.Reviewing:
		row.Text = text.Join(", ", "Reviewed in "+steps, costOf(result))
	case event.Compacting:
		row.Text = text.Join(", ", "Done", costOf(result))
	}
}

func rowOfResult(result event.Result) Row {
	ending := &Ending{Stop: result.Stop, Answer: strings.TrimSpace(result.Text), Actions: actionsAfter(result), Steps: result.Steps}
	row := Row{Kind: EndingRow, Text: summary(result), Remark: evidenceIn(result), Detail: result.Detail, Sign: "■", Ending: ending}
	switch result.Stop {
	case event.Completed:
		row.Tone = Success
		row.Icon = "pass"
	case event.Cancelled:
		row.Tone = Faint
		row.Icon = "debug-stop"
	case event.Saved:
		row.Tone = Faint
		row.Icon = "save"
		row.Detail = "" // it says no more than the text
	case event.Interrupted:
		row.Tone = Warning
		row.Icon = "debug-disconnect"
	default:
		row.Tone = Error
		row.Icon = "error"
	}
	return row
}

func actionsAfter(result event.Result) []string {
	switch {
	case result.Stop == event.Completed:
		return []string{}
	case result.Stop == event.Auth:
		return []string{SetKey, Setup, Resume}
	case result.Stop == event.Provider && result.Steps == 0:
		return []string{Setup, Resume} // a model that has never answered may be the wrong one
	}
	return []string{Resume}
}

// summary returns the stop, the steps and the cost in a few words.
func summary(result event.Result) string {
	words := text.Capitalize(result.Stop.Words())
	switch {
	case result.Stop == event.Completed:
		words += " in " + text.Count(result.Steps, "step")
	case result.Steps > 0:
		words += " after " + text.Count(result.Steps, "step")
	}
	discarded := ""
	if result.Discarded.Count > 0 {
		discarded = "discarded replies: " + Discarded(result.Discarded)
	}
	return text.Join(", ", words, costOf(result), discarded)
}

func costOf(result event.Result) string {
	if result.Cost == nil && result.Steps > 0 {
		return "cost unknown"
	}
	return money(result.Spending)
}

// evidenceIn says what has changed and whether that is checked, so that no answer can claim more.
func evidenceIn(result event.Result) string {
	e := result.Evidence
	if e == nil || result.Steps == 0 && e.Files == 0 {
		return ""
	}
	changed := text.Count(e.Files, "file") + " changed"
	since := " since"
	if e.Files == 0 {
		changed = "no file changed"
		since = ""
	}
	if e.Ignored > 0 {
		changed += fmt.Sprintf(" (besides %d that git ignores)", e.Ignored)
	}
	switch {
	case e.Passed > 0 && e.Failed > 0:
		return fmt.Sprintf("%s, %s passed%s and %d failed", changed, text.Count(e.Passed, "check"), since, e.Failed)
	case e.Failed > 0:
		return fmt.Sprintf("%s, %s failed%s", changed, text.Count(e.Failed, "check"), since)
	case e.Passed > 0:
		return fmt.Sprintf("%s, %s passed%s", changed, text.Count(e.Passed, "check"), since)
	}
	return changed + ", no check seen to pass" + since
}

// Outcome returns a row of an ending as one line, with its cause, to go in the middle of a sentence.
func (r Row) Outcome() string {
	stop := text.Join(": ", text.Uncapitalize(r.Text), r.Detail)
	if r.Remark == "" {
		return stop
	}
	return strings.TrimSuffix(stop, ".") + "; " + r.Remark
}

// OutcomeOf returns [Row.Outcome] for a caller that has a result, and no rows.
func OutcomeOf(result event.Result) string { return rowOfResult(result).Outcome() }
