package present

import (
	"fmt"

	"agentd/agent/event"
	"agentd/internal/text"
)

func init() {
	on(func(p *Presenter, e event.Turn) {
		if p.run == nil {
			return
		}
		// The limits come only now, so that they stand under the task.
		if p.run.turn == "" && p.last.start.Auto != nil {
			p.add(limitsRow(*p.last.start.Auto, p.last.start.Attempt))
		}
		p.run.turn = fmt.Sprintf("turn %d of %d", e.Number, e.Of)
		if e.Number > e.Of {
			p.run.turn = "wrapping up"
		}
		if e.Number > 1 {
			p.add(Row{Kind: "turn", Text: text.Capitalize(p.run.turn), Tone: Faint, Icon: "sync", Sign: "─"})
		}
	})
	on(func(p *Presenter, e event.Report) {
		if p.run != nil {
			p.run.report = e.Markdown()
		}
		p.add(Row{Kind: ReportRow, Text: e.Headline, Icon: "output", Lines: e.Lines})
	})
}

func limitsRow(limits event.AutoLimits, attempt *event.Attempt) Row {
	words := fmt.Sprintf("Autonomous run: at most %s and %s", text.Count(limits.Turns, "turn"), text.Budget(limits.Cost))
	if attempt != nil {
		words = fmt.Sprintf("%s: at most %s, and %s for all attempts together", text.Capitalize(attempt.String()), text.Count(limits.Turns, "turn"), text.Budget(limits.Cost))
	}
	if limits.Steps != nil {
		words += "; the money buys " + StepsBought(*limits.Steps)
	}
	if limits.TurnsUsed > 0 || limits.Spent > 0 {
		spent := money(event.Spending{Cost: &limits.Spent, Estimated: limits.Estimated})
		words += ". Used so far: " + text.Join(" and ", text.Count(limits.TurnsUsed, "turn"), spent)
	}
	words += ". The settings auto.turns and auto.cost raise that, as --max-turns and --max-cost do in a terminal."
	return Row{Kind: LimitsRow, Text: words, Tone: Faint, Icon: "rocket", Sign: "·"}
}

// StepsBought returns an estimate of the steps that a budget buys, as roughly as it is known.
func StepsBought(steps int) string {
	if steps == 0 {
		return "less than one step of this model"
	}
	if steps > 30 {
		steps = steps / 10 * 10
	}
	return "about " + text.Count(steps, "step") + " of this model"
}

// Report returns a row of that kind as Markdown.
func (r Row) Report() string { return event.Report{Headline: r.Text, Lines: r.Lines}.Markdown() }
