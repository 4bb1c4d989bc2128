package agent

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"time"

	"agentd/agent/plan"
	"agentd/internal/text"
)

//go:embed prompts/auto.txt
var autoPrompt string

const (
	wrapUpSteps       = 10
	maxFinalChecks    = 3
	rateLimitPatience = time.Hour
)

// A pilot takes the user's place in an autonomous run: after each turn it looks at the
// plan, and says what comes next. It belongs to the run's goroutine.
type pilot struct {
	*Run
	AutoLimits

	reminded     bool // that there is no plan
	failedChecks int  // of auto.check
	checked      bool // it has passed, and no turn has come since
	turnNotice   int  // the last percentages that the model was told of
	costNotice   int
}

// newPilot settles the limits and the mode. Unless a flag says otherwise, a run that is
// resumed gets no looser a mode, and one that was cut short only what it had left.
func (a *Agent) newPilot(r *Run, req Request, log []record) *pilot {
	settings, flags := &r.settings.Auto, a.flags(req.Extras.Settings)
	p := &pilot{Run: r, AutoLimits: AutoLimits{Turns: settings.Turns, Cost: settings.Cost}}
	if req.Prompt != "" || !r.conversation.auto {
		return p
	}
	if flags["auto.approval"] == nil {
		settings.Approval = settings.Approval.AtMost(r.conversation.approval)
	}
	earlier, failedChecks := cutShort(log)
	if earlier == nil {
		return p
	}
	p.Turn, p.Spent, p.failedChecks = max(earlier.Turn-1, 0), earlier.Spent, failedChecks // its last turn is taken again
	settings.Check = cmp.Or(settings.Check, earlier.Check)                                // it may have come from another door's settings
	if flags["auto.turns"] == nil {
		p.Turns = earlier.Turns
	}
	if flags["auto.cost"] == nil {
		p.Cost = earlier.Cost
	}
	return p
}

// fly takes turns until the plan is finished and verified.
func (p *pilot) fly(ctx context.Context) (answer string, err error) {
	for {
		p.Turn, p.checked = p.Turn+1, false
		steps, wrappingUp := p.settings.Limits.Steps, p.Turn > p.Turns
		records := []record{Turn{p.Turn, p.Turns}}
		if wrappingUp {
			steps = min(steps, wrapUpSteps)
			records = append(records, Notice{"The turns are used up, and this one is for wrapping up. Start nothing new: bring the plan up to date, and sum up what is done and what is left."})
		} else if used := threshold(float64(p.Turn), float64(p.Turns), &p.turnNotice); used > 0 {
			records = append(records, Notice{fmt.Sprintf("%d%% of the turns are used: this is turn %d of %d. Do what matters most first.", used, p.Turn, p.Turns)})
		}
		if err := p.record(records...); err != nil {
			return "", err
		}
		task, before := p.conversation.plan.Current(), p.conversation.planMoves
		p.allowedSteps = p.steps + steps
		answer, err = p.turn(ctx)
		next, err := p.judge(ctx, err, task, p.conversation.planMoves > before)
		if stop, _ := stopFor(err); wrappingUp && (next != nil || stop == Stuck || stop == NoPlan) {
			return answer, &ending{TurnLimit, "the run reached its limit of " + text.Count(p.Turns, "turn")}
		}
		if next == nil || err != nil {
			return answer, err
		}
		if err := p.record(next...); err != nil {
			return "", err
		}
	}
}

// judge returns the records that lead to the next turn, or none if there is to be none.
// The last began at a task and ended with an error, and may have moved the plan on.
func (p *pilot) judge(ctx context.Context, ended error, began *plan.Task, moved bool) ([]record, error) {
	c := &p.conversation
	task := c.plan.Current()
	if stop, why := stopFor(ended); stop == Stuck && task != nil && !task.WasStuck {
		return append(c.interrupted(), resetRecord{Reprieve: true}, planRecord{plan.Change{Task: task.ID, Failed: true, Stuck: true}},
			Notice{fmt.Sprintf("You are stuck: %s. %s", why, task.Revision())}), nil
	} else if ended != nil && !errors.Is(ended, errTurnOver) {
		return nil, ended
	}
	switch planless := len(c.plan.Tasks) == 0; {
	case planless && p.reminded:
		return nil, &ending{NoPlan, "the model made no plan, even when it was reminded to"}
	case planless:
		p.reminded = true
		return []record{Notice{"There is no plan yet. Call create_plan now, even if the job is one small task. Without one the run ends."}}, nil
	case task != nil:
		return p.goOn(task, task == began && !moved && ended == nil), nil
	case ended != nil:
		return []record{noteRecord{Text: "[agentd] No task is left. Give your final summary."}}, nil
	}
	return p.verify(ctx)
}

// goOn sends the model to a task. To have ended a turn with the plan as it was counts as a
// failed attempt.
func (p *pilot) goOn(task *plan.Task, failed bool) (records []record) {
	attempts := task.Attempts
	if failed {
		attempts, records = attempts+1, append(records, planRecord{plan.Change{Task: task.ID, Failed: true}})
	}
	records = append(records, noteRecord{Text: fmt.Sprintf("[agentd] The plan is not finished, and nobody can answer a question. Go on with task %d: %s", task.ID, task.Title)})
	if failed && attempts >= plan.Patience {
		records = append(records, Notice{text.Count(attempts, "attempt") + " have failed. " + task.Revision()})
	}
	return records
}

// watchCost tells the model when the money is running out.
func (p *pilot) watchCost() []record {
	spent := *cmp.Or(p.model.Ledger.Spent(), new(0.0))
	if used := threshold(spent, p.Cost, &p.costNotice); used > 0 {
		return []record{Notice{fmt.Sprintf("%d%% of the budget is used: $%.2f of $%.2f. At the limit the run stops at once, so do what matters most first.", used, spent, p.Cost)}}
	}
	return nil
}

// threshold returns 70 or 90 when so many percent of a limit have newly been reached, else 0.
func threshold(used, limit float64, last *int) int {
	for _, percent := range []int{90, 70} {
		if percent > *last && used > 0 && math.Round(1e6*used/limit) >= 1e4*float64(percent) {
			*last = percent
			return percent
		}
	}
	return 0
}

// briefing is what the model must still know after its history has been summarised.
func (p *pilot) briefing(most int) string {
	return fmt.Sprintf("\n%s\nThe plan:\n%s", autoPrompt, p.conversation.plan.Listing(most))
}
