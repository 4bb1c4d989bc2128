package agent_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// fly plays a script in an autonomous run, and returns its result and its report.
func (h *harness) fly(script ...Reply) (event.Result, event.Report) {
	h.t.Helper()
	result := h.run(agent.Request{Auto: true}, script...)
	return result, last[event.Report](h)
}

// last returns the last event of a type in the last run.
func last[T event.Event](h *harness) (found T) {
	for _, e := range h.events {
		if e, ok := e.(T); ok {
			found = e
		}
	}
	return found
}

func TestAPlanIsWorkedInOrder(t *testing.T) {
	h := newAuto(t, `auto.check = "test -f a -a -f b"`)
	result, report := h.fly(
		MakePlan("First: test -f a", "Second", "Third").And(Call("add_task", "title", "Part", "parent", 1), Call("add_task", "title", "Then", "after", 1)),
		Mark(1, "in_progress"), Write("dir/part", ""), Mark(1, "done"), Mark(4, "done"), Bash("touch a"), Mark(1, "done"), Say("So far."),
		Mark(2, "in_progress"), Write("b", ""), Call("add_task_note", "id", 2, "note", "b is empty"), Call("link_task_file", "id", 2, "path", "c"),
		Mark(2, "done"), Call("update_task", "id", 3, "status", "skipped", "result", "not needed"), Mark(5, "done"), Call("list_tasks"), Say("All done."))
	results := h.Results()
	rig.Contains(t, results[5], "invalid_args", "open part, task 4")
	rig.Equal(t, results[len(results)-1], `Goal: Finish the job
1. [done] First | check: test -f a | files: a
4. [done] (part of 1) Part | files: dir/part
5. [done] Then
2. [done] Second | notes: b is empty | files: b, c
3. [skipped] Third | result: not needed
`)
	rig.Contains(t, h.lastRequest("user"), "Go on with task 5: Then")
	rig.Equal(t, []any{result.Stop, result.Text, fmt.Sprint(result.Tasks)}, []any{event.Completed, "All done.", "{5 4 1}"})
	rig.Equal(t, regexp.MustCompile(`(Time:..) .*`).ReplaceAllString(report.Text, "$1"), strings.ReplaceAll(`## Report: completed on turn 2

### Needs your attention

- **Skipped:** task 3, Third: not needed

### Changes

- **Files:** 3 changed, +0 -0
  - 'a' +0 -0 (new)
  - 'b' +0 -0 (new)
  - 'dir/part' +0 -0 (new)

### Tasks and checks

- **Tasks:** 4 done, of which 1 verified; 1 skipped; 0 left
  - [x] 1. First (verified)
    - 'test -f a'
    - [x] 4. Part (not verified: it has no check)
  - [x] 5. Then (not verified: it has no check)
  - [x] 2. Second (not verified: it has no check)
  - [-] 3. Third (skipped: not needed)
- **Check:** auto.check passed
  - 'test -f a -a -f b'

### The run

- **Time:**
- **Used:** 2 of 50 turns, $0.0000 of $0.50`, "'", "`"))
	rig.Equal(t, h.view.Plan().Progress, "5 of 5 tasks")
}

func TestBadInputToThePlanTools(t *testing.T) {
	h := newAuto(t, "model.context_tokens = 1000000")
	h.fly(Mark(1, "done"), Call("add_task", "title", "x"), MakePlan(), MakePlan(slices.Repeat([]string{"x"}, 10_000)...), MakePlan("a", " "),
		Call("create_plan", "goal", "g", "tasks", 3), Call("create_plan", "goal", "g", "tasks", `["quoted", {"title": "list"}]`),
		Mark(7, "done"), Mark(1, "finished"), Call("add_task", "title", "x", "after", -1), Call("link_task_file", "id", 1, "path", "/etc/passwd"),
		Call("add_task_note", "id", 1, "note", strings.Repeat("x", 5000)), Mark(1, "done"), Mark(2, "done"))
	for i, kind := range []string{"not_found", "not_found", "invalid_args", "too_large", "invalid_args", "invalid_args", "", "not_found", "invalid_args", "not_found", "outside_workspace", "too_large"} {
		if kind != "" {
			rig.Failed(t, h.Results()[i], kind)
		}
	}
	rig.Contains(t, h.Results()[6], "1. [pending] quoted\n2. [pending] list")
}

func TestFailedAttemptsLeadToARevision(t *testing.T) {
	const revise = "Revise the plan"
	h := newAuto(t)
	h.fly(MakePlan("Build: echo broken; false"), Mark(1, "done"), Write("a", ""), Mark(1, "done"), Mark(1, "skipped"))
	rig.Contains(t, h.Results()[1], "error: check_failed", "broken\nexit status 1")
	rig.Lacks(t, h.Results()[1], revise)
	rig.Contains(t, h.Results()[3], revise)

	h = newAuto(t)
	h.fly(MakePlan("Build"), Say("Planned."), Say("I cannot."), Say("I still cannot."), Mark(1, "skipped"))
	rig.Lacks(t, h.body(3), revise)
	rig.Contains(t, h.body(4), "2 attempts have failed", revise)
}

func TestBeingStuckInATaskLeadsToOneRevision(t *testing.T) {
	h := newAuto(t)
	h.Write("a", "text")
	result, report := h.fly(append([]Reply{MakePlan("Look")}, times(30, Read("a"))...)...)
	rig.Equal(t, []any{result.Stop, strings.Count(h.lastRequest("user"), "You are stuck"), report.Turns}, []any{event.Stuck, 1, 2})

	result, _ = h.fly(slices.Concat([]Reply{MakePlan("Look")}, times(7, Read("a")), []Reply{Mark(1, "done")})...)
	rig.Equal(t, result.Stop, event.Completed)
}

func TestAReplacedPlanHidesNothing(t *testing.T) {
	h := newAuto(t)
	_, report := h.fly(MakePlan("First", "Hard: false"), Mark(1, "done"), Mark(2, "done"), MakePlan("Hard"), Mark(2, "skipped"), MakePlan("Easy"), Mark(1, "done"))
	rig.Contains(t, h.Results()[3], "invalid_args", "task 2 of the present plan has failed")
	rig.Contains(t, report.Text, "replaced its plan", "[x] 1. First", "[-] 2. Hard", "task 2 was given up")
}

func TestAFollowUpNeedsAPlanOfItsOwn(t *testing.T) {
	h := newAuto(t)
	h.fly(MakePlan("One"), Write("a", ""), Mark(1, "done"))
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "more", Auto: true}).Stop, event.NoPlan)
	rig.Equal(t, last[event.Report](h).Files, []string{})
	rig.Equal(t, h.run(agent.Request{Session: "last"}).Stop, event.NoPlan)
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "more", Auto: true}, MakePlan("Two"), Mark(1, "done")).Stop, event.Completed)
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "why?"}, Call("list_tasks")).Tasks.Total, 0)
	rig.Contains(t, h.lastRequest(""), "not autonomous", "error: unknown_tool")
}

func TestTheFinalCheck(t *testing.T) {
	h := newAuto(t, `auto.check = "cat verdict; test -f fixed"`)
	h.Write("verdict", "two tests fail\n")
	result, report := h.fly(MakePlan("Build"), Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, report.Checked, report.Turns, strings.Count(h.lastRequest("user"), "two tests fail")}, []any{event.Unverified, false, 3, 2})

	result, report = h.fly(MakePlan("Build"), Mark(1, "done"), Say("Done."), Write("fixed", ""), Say("Now it is."))
	rig.Equal(t, []any{result.Stop, result.Text, report.Checked}, []any{event.Completed, "Now it is.", true})
}

func TestChecksGoThroughThePolicy(t *testing.T) {
	for _, setting := range []string{`permissions.deny = ["make"]`, `auto.approval = "edits"`, `auto.approval = "read-only"`} {
		h := newAuto(t, setting)
		_, report := h.fly(MakePlan("Build: make test"), Mark(1, "done"), Mark(1, "skipped"))
		rig.Failed(t, h.Results()[1], "denied")
		rig.Equal(t, report.Tasks[0].Verified, false)

		h = newAuto(t, setting, `auto.check = "make test"`)
		h.with(func(a *agent.Agent) {
			_, err := a.Start(t.Context(), agent.Request{Prompt: "go", Auto: true})
			rig.Contains(t, fmt.Sprint(err), "auto.check (`make test`) would be refused")
			sessions, _ := a.Sessions(false)
			rig.Equal(t, len(sessions)+len(h.Model.Requests()), 0)
		})
	}
}

func TestTheStepLimitEndsOnlyATurn(t *testing.T) {
	h := newAuto(t, "limits.steps = 2", "auto.turns = 2")
	result, report := h.fly(MakePlan("Build"), Write("a", ""), Write("b", ""), Write("c", ""), Write("d", ""), Write("e", ""), Write("f", ""))
	rig.Equal(t, []any{result.Stop, result.Steps, report.Files}, []any{event.TurnLimit, 6, []string{"a", "b", "c", "d", "e"}})
	rig.Contains(t, h.lastRequest("user"), "90% of the turns", "wrapping up")
	rig.Equal(t, report.Tasks[0].Attempts, 0)
}

func TestTheModelHearsOfTheMoney(t *testing.T) {
	h := newAuto(t, "model.input_price = 0", "model.output_price = 50", "auto.cost = 1")
	var script []Reply
	for i, tokens := range []int{2000, 12000, 2000, 2000, 1800} {
		script = append(script, Write(fmt.Sprint(i), ""))
		script[i].Tokens = tokens
	}
	result, report := h.fly(script...)
	rig.Lacks(t, h.body(1), "70%")
	rig.Contains(t, h.body(2), "70% of the budget")
	rig.Contains(t, h.body(4), "90% of the budget")
	rig.Equal(t, []any{result.Stop, len(h.Model.Requests())}, []any{event.CostLimit, 5})
	rig.Contains(t, report.Text, "stopped at the cost limit on turn 1", "$0.9900 of $1.00")
}

func TestFailuresOfTheProviderInAnAutonomousRun(t *testing.T) {
	h := newAuto(t)
	limited := times(6, refuse(http.StatusTooManyRequests, "Slow down"))
	result, report := h.fly(slices.Concat([]Reply{MakePlan("Build")}, limited, []Reply{refuse(http.StatusBadGateway, "Down"), Say("Planned."), refuse(http.StatusPaymentRequired, "Your account is empty")})...)
	rig.Equal(t, []any{result.Stop, result.Steps}, []any{event.Stop("quota"), 2})
	rig.Contains(t, report.Text, "ran out of credit on turn 2", "Your account is empty", "1 left")
}

func TestASummaryKeepsThePlan(t *testing.T) {
	h := newAuto(t, "model.context_tokens = 6400")
	script := []Reply{MakePlan("Remember the milk")}
	for i := range 6 {
		script = append(script, Write(fmt.Sprint(i), strings.Repeat("text ", 400)))
	}
	h.onEvent = func(run *agent.Run, e event.Event) {
		if e, ok := e.(event.Turn); ok && e.Number > 1 {
			run.Stop()
		}
	}
	h.fly(script...)
	rig.Contains(t, h.lastRequest("user"), "has been summarised", "This run is autonomous", "1. [pending] Remember the milk")
}

func TestNothingFollowsTheWrapUp(t *testing.T) {
	h := newAuto(t, "auto.turns = 1")
	steered := Say("Done.").After(func() { rig.Must(t, h.steer("And more")) })
	result, report := h.fly(MakePlan("One"), Mark(1, "done"), steered, steered, steered)
	rig.Equal(t, []any{result.Steps, report.Turns}, []any{4, 2})
	rig.Contains(t, last[event.Warning](h).Text, "before the model read your last message")
}

func TestAResumedRunGetsNoLooserAMode(t *testing.T) {
	h := newAuto(t)
	h.run(agent.Request{Auto: true, Settings: map[string]any{"auto.approval": "read-only"}})
	h.run(agent.Request{Session: "last"}, Write("a", ""))
	rig.Failed(t, h.Results()[0], "denied")
}

func TestACheckThatCannotFailIsRefused(t *testing.T) {
	h := newAuto(t)
	_, report := h.fly(MakePlan("One: false | tail -5"), MakePlan("One: true"), Call("add_task", "title", "Two", "check", "false &"), Mark(1, "done"))
	rig.Contains(t, h.Results()[0], "invalid_args", "would pass even if")
	rig.Failed(t, h.Results()[2], "invalid_args")
	rig.Equal(t, len(report.Tasks), 1)
}

func TestAnUnknownPriceIsToldBeforeTheFirstCall(t *testing.T) {
	h := newAuto(t)
	h.serve(chatPath, nil, `model.provider = "openrouter"`, "# no _price", "sandbox.enabled = false")
	h.fly(refuse(http.StatusUnauthorized, "{}"))
	rig.Contains(t, last[event.Warning](h).Text, "a cautious $10 and $50")
}
