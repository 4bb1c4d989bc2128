package run

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/script"
	"agentd/internal/text"
)

//go:embed prompts/auto.txt
var autoPrompt string

const (
	wrapUpSteps       = 10
	maxIdleTurns      = 10
	rateLimitPatience = time.Hour
)

// autonomous is the mode that takes the user's place: after each turn it looks at the plan,
// and says what comes next. It was given its limits beforehand, so it never asks for more.
type autonomous struct {
	basic
	limits event.AutoLimits

	began    *plan.Task // the task at which the present turn began
	moves    int        // and the plan's moves by then
	steps    int        // and the run's steps
	idle     int        // turns in a row in which the model made no call
	reminded bool       // that there is no plan
	audit    audit

	turnsUsed, moneyUsed gauge
}

func newAutonomous(wish Wish, settings *config.Settings) *autonomous {
	return &autonomous{limits: event.AutoLimits{
		Turns:          settings.Auto.Turns,
		Cost:           settings.Auto.Cost,
		Check:          strings.TrimSpace(settings.Auto.Check),
		CheckMayChange: wish.CheckMayChange,
		Began:          time.Now().UTC().Truncate(time.Millisecond),
	}}
}

// takeOver resumes an autonomous run. One that was cut short goes on with what it had
// left, or else a crash in a loop could spend without end.
func (a *autonomous) takeOver(last session.Run, wish Wish, settings *config.Settings) {
	if !wish.Flagged("auto.approval") {
		settings.Approval = settings.Approval.AtMost(config.Approval(last.Approval))
	}
	a.limits.CheckMayChange = a.limits.CheckMayChange || last.Auto.CheckMayChange // it is still the same task
	if !last.CutShort() {
		return
	}
	a.limits.Began = cmp.Or(last.Auto.Began, a.limits.Began)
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
	setup.Env.Checks = &tool.Checks{MayChange: a.limits.CheckMayChange, Work: &setup.Session.Work}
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
	if r.session.Planned && r.session.Plan.Current() != nil && r.session.Run.Auto == nil {
		records = append(records, note("Planning is over. The user knows the plan that you made, so keep it, and go on with task %d.", r.session.Plan.Current().ID))
	}
	if a.limits.CheckMayChange && (prompted || r.session.Run.Auto == nil || !r.session.Run.Auto.CheckMayChange) {
		records = append(records, note("The user allows changes to the tests and to the check, as far as the task needs them."))
	}
	if kept := script.KeepStatus(a.limits.Check); kept != a.limits.Check || script.DropsStatus(kept) && !strings.Contains(kept, "||") {
		records = append(records, event.Warning{Text: r.session.Redact(fmt.Sprintf(
			"auto.check (`%s`) would pass even if its command failed. agentd counts such a failure, but give the command alone, with no filter, echo or & after it.", a.limits.Check))})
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
	a.audit.beginTurn()
	a.began = r.session.Plan.Current()
	a.moves = r.session.PlanMoves
	a.steps = r.session.Run.Steps
	return steps, r.session.Append(records...)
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
	a.idle++
	if ended != nil || r.session.Run.Steps > a.steps+1 {
		a.idle = 0
	}
	planless := len(r.session.Plan.Tasks) == 0
	switch {
	case planless && a.reminded:
		return nil, &event.Ending{Stop: event.NoPlan, Detail: "the model made no plan, even when it was reminded to"}
	case planless:
		a.reminded = true
		return []session.Record{notice("There is no plan yet. Call create_plan now, even if the job is one small task. Without one the run ends.")}, nil
	case task != nil && a.idle >= maxIdleTurns && !a.wrappingUp(r):
		return nil, unverified("task %d is not done, and the model has made no call in %d turns", task.ID, a.idle)
	case task != nil:
		// To have ended a turn with the plan as it was counts as a failed attempt.
		gaveUp := ended == nil && task == a.began && r.session.PlanMoves == a.moves
		return sendTo(task, gaveUp), nil
	case ended != nil:
		return []session.Record{note("No task is left. Give your final summary.")}, nil
	}
	// The hooks come first, so that the checks see what they change.
	if objection, err := r.calls.BeforeStop(ctx, r.answer); objection != nil || err != nil {
		return objection, err
	}
	return a.audit.run(ctx, r, a.limits.Check)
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

func (*autonomous) briefing(r *Run, most int) string {
	return fmt.Sprintf("\n%s\nThe plan:\n%s", autoPrompt, r.session.Plan.Listing(most))
}

func (a *autonomous) close(r *Run, result *event.Result) []event.Event {
	result.Tasks = countTasks(r)
	return []event.Event{a.report(r, *result)}
}

// notice returns a message to the model that the user is shown too.
func notice(format string, args ...any) event.Notice {
	return event.Notice{Text: fmt.Sprintf(format, args...)}
}
