package run

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"time"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/internal/text"
)

//go:embed prompts/auto.txt
var autoPrompt string

const (
	wrapUpSteps       = 10
	maxFailedChecks   = 3
	rateLimitPatience = time.Hour
)

// autonomous is the mode that takes the user's place: after each turn it looks at the plan,
// and says what comes next. It was given its limits beforehand, so it never asks for more.
type autonomous struct {
	basic
	limits event.AutoLimits

	began    *plan.Task // the task at which the present turn began
	moves    int        // and the plan's moves by then
	reminded bool       // that there is no plan
	checked  bool       // auto.check has passed, and no turn has come since

	turnsUsed, moneyUsed gauge
}

func newAutonomous(settings *config.Settings) *autonomous {
	return &autonomous{limits: event.AutoLimits{Turns: settings.Auto.Turns, Cost: settings.Auto.Cost, Check: settings.Auto.Check}}
}

// takeOver resumes an autonomous run. One that was cut short goes on with what it had
// left, or else a crash in a loop could spend without end.
func (a *autonomous) takeOver(last session.Run, wish Wish, settings *config.Settings) {
	if !wish.Flagged("auto.approval") {
		settings.Approval = settings.Approval.AtMost(config.Approval(last.Approval))
	}
	if !last.CutShort() {
		return
	}
	a.limits.TurnsUsed = max(last.Turn-1, last.Auto.TurnsUsed) // its last turn is taken again
	a.limits.Spent = last.Auto.Spent + last.Spending.Charged()
	a.limits.Estimated = last.Auto.Estimated || last.Spending.Estimated || last.Spending.Counted > 0
	a.limits.Check = cmp.Or(a.limits.Check, last.Auto.Check) // it may have come from another door's settings
	if !wish.Flagged("auto.turns") {
		a.limits.Turns = last.Auto.Turns
	}
	if !wish.Flagged("auto.cost") {
		a.limits.Cost = last.Auto.Cost
	}
}

func (a *autonomous) equip(setup *Setup) {
	setup.Kit.Plan = true
	setup.Model.Budget = a.limits.Cost
	setup.Model.Spent = a.limits.Spent
	setup.Model.Patience = rateLimitPatience
}

func (a *autonomous) open(r *Run, start *event.Start, prompted bool) ([]session.Record, error) {
	if a.limits.Check != "" {
		if err := r.calls.AdmitCheck(a.limits.Check); err != nil {
			return nil, err
		}
	}
	start.Auto = new(a.limits)
	start.Auto.Check = r.session.Redact(a.limits.Check)
	var records []session.Record
	if prompted || r.session.Run.Auto == nil {
		records = append(records, session.Note{Text: autoPrompt})
	}
	return records, nil
}

func (a *autonomous) wrappingUp(r *Run) bool { return r.session.Run.Turn > a.limits.Turns }

func (a *autonomous) beginTurn(r *Run) (int, error) {
	turn := event.Turn{Number: r.session.Run.Turn + 1, Of: a.limits.Turns}
	steps := r.settings.Limits.Steps
	records := []session.Record{turn}
	if r.model.Ledger.Assumption() != "" && r.unpriced() { // under the limits, while the user may still be looking
		records = append(records, r.priceWarning())
	}
	if turn.Number > turn.Of {
		steps = min(steps, wrapUpSteps)
		records = append(records, notice("The turns are used up, and this one is for wrapping up. Start nothing new: bring the plan up to date, and sum up what is done and what is left."))
	} else if percent := a.turnsUsed.passed(float64(turn.Number), float64(turn.Of)); percent > 0 {
		records = append(records, notice("%d%% of the turns are used: this is turn %d of %d. Do what matters most first.", percent, turn.Number, turn.Of))
	}
	a.checked = false
	a.began = r.session.Plan.Current()
	a.moves = r.session.PlanMoves
	return steps, r.session.Append(records...)
}

// beforeStep tells the model when the money is running out.
func (a *autonomous) beforeStep(r *Run) []session.Record {
	spent := a.limits.Spent + r.spending().Charged()
	percent := a.moneyUsed.passed(spent, a.limits.Cost)
	if percent == 0 {
		return nil
	}
	return []session.Record{notice("%d%% of the budget is used: $%.2f of %s. At the limit the run stops at once, so do what matters most first.", percent, spent, text.Budget(a.limits.Cost))}
}

func (a *autonomous) endTurn(ctx context.Context, r *Run, ended error) (sequel, error) {
	next, err := a.judge(ctx, r, ended)
	if a.wrappingUp(r) {
		stop, _ := stopFor(err)
		if next != nil || stop == event.Stuck || stop == event.NoPlan {
			err = &event.Ending{Stop: event.TurnLimit, Detail: "the run reached its limit of " + text.Count(a.limits.Turns, "turn")}
		}
		return endNow, err
	}
	if next == nil || err != nil {
		return end, err
	}
	return goOn, r.session.Append(next...)
}

// judge returns the records that lead to the next turn, or none if there is to be none.
func (a *autonomous) judge(ctx context.Context, r *Run, ended error) ([]session.Record, error) {
	task := r.session.Plan.Current()
	if stop, why := stopFor(ended); stop == event.Stuck && task != nil && !task.WasStuck {
		return append(call.Interrupted(r.session.State),
			session.Reset{Reprieve: true},
			session.PlanChange{Change: plan.Change{Task: task.ID, Failed: true, Stuck: true}},
			notice("You are stuck: %s. %s", why, task.Revision()),
		), nil
	}
	if ended != nil && !errors.Is(ended, errOutOfSteps) {
		return nil, ended
	}
	planless := len(r.session.Plan.Tasks) == 0
	switch {
	case planless && a.reminded:
		return nil, &event.Ending{Stop: event.NoPlan, Detail: "the model made no plan, even when it was reminded to"}
	case planless:
		a.reminded = true
		return []session.Record{notice("There is no plan yet. Call create_plan now, even if the job is one small task. Without one the run ends.")}, nil
	case task != nil:
		// To have ended a turn with the plan as it was counts as a failed attempt.
		gaveUp := ended == nil && task == a.began && r.session.PlanMoves == a.moves
		return sendTo(task, gaveUp), nil
	case ended != nil:
		return []session.Record{note("No task is left. Give your final summary.")}, nil
	}
	return a.verify(ctx, r)
}

// sendTo has the model go on with a task.
func sendTo(task *plan.Task, failed bool) []session.Record {
	instruction := note("The plan is not finished, and nobody can answer a question. Go on with task %d: %s", task.ID, task.Title)
	if !failed {
		return []session.Record{instruction}
	}
	records := []session.Record{session.PlanChange{Change: plan.Change{Task: task.ID, Failed: true}}, instruction}
	if attempts := task.Attempts + 1; attempts >= plan.Patience {
		records = append(records, notice("%s have failed. %s", text.Count(attempts, "attempt"), task.Revision()))
	}
	return records
}

// verify runs auto.check, and returns the records that take its failure to the model.
func (a *autonomous) verify(ctx context.Context, r *Run) ([]session.Record, error) {
	if a.limits.Check == "" {
		return nil, nil
	}
	check, err := r.calls.Check(ctx, a.limits.Check)
	if err != nil {
		return nil, err
	}
	unverified := func(why string) error {
		return &event.Ending{Stop: event.Unverified, Detail: fmt.Sprintf("auto.check (`%s`) %s", check.Subject, why)}
	}
	if unseen := r.ownEdits(check.OnlyDisk); unseen != "" { // which the model can do nothing about
		return nil, unverified("saw the disk, and not the agent's unsaved edits to " + unseen + ". Save them, and resume")
	}
	if !check.Failed {
		a.checked = true
		return nil, nil
	}
	if failures := r.session.Run.FailedChecks; failures >= maxFailedChecks {
		return nil, unverified(fmt.Sprintf("failed %d times", failures))
	}
	return []session.Record{note("The job is not done: the user's check `%s` failed. Fix the cause, not the check, and then sum up again.\n%s", check.Subject, text.Fence("", check.Text))}, nil
}

func (*autonomous) briefing(r *Run, most int) string {
	return fmt.Sprintf("\n%s\nThe plan:\n%s", autoPrompt, r.session.Plan.Listing(most))
}

func (a *autonomous) close(r *Run, result *event.Result) []event.Event {
	tasks := &r.session.Plan
	result.Tasks = event.TaskCounts{Total: len(tasks.Tasks), Done: tasks.Count(plan.Done), Skipped: tasks.Count(plan.Skipped)}
	return []event.Event{a.report(r, *result)}
}

// notice returns a message to the model that the user is shown too.
func notice(format string, args ...any) event.Notice {
	return event.Notice{Text: fmt.Sprintf(format, args...)}
}

// A gauge is the last percentage of a limit that the model was told of.
type gauge int

// passed returns 70 or 90 when so many percent of a limit have newly been reached, and else 0.
func (g *gauge) passed(used, limit float64) int {
	for _, percent := range []int{90, 70} {
		// Rounded, so that $0.35 of $0.50 is 70%.
		if percent > int(*g) && used > 0 && math.Round(1e6*used/limit) >= 1e4*float64(percent) {
			*g = gauge(percent)
			return percent
		}
	}
	return 0
}
