package agent_test

import (
	"fmt"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func (h *harness) plan(words string, script ...Reply) event.Result {
	h.t.Helper()
	req := agent.Request{Prompt: words, Plan: true}
	if h.view != nil {
		req.Session = agent.Last
	}
	return h.run(req, script...)
}

func TestAPlanIsProposedRevisedAndStarted(t *testing.T) {
	for _, alone := range []bool{false, true} {
		t.Run(fmt.Sprint("alone ", alone), func(t *testing.T) {
			h := newAuto(t)
			result := h.plan("add files", Write("early", ""), Bash("touch early"), MakePlan("Old: touch ran", "Other"), Mark(1, "done"))
			for _, i := range []int{0, 1, 3} {
				rig.Failed(t, h.Results()[i], "denied")
			}
			rig.Equal(t, []any{result.Stop, h.Has("early"), h.Has("ran"), h.view.Status().Proposed}, []any{event.Completed, false, false, true})
			rows := h.view.Rows()
			rig.Equal(t, rows[len(rows)-1].Ending.Actions, []string{present.StartPlan, present.StartPlanAlone})
			rig.Lacks(t, string(h.Model.Requests()[0].Body), `"ask_user"`)

			h.plan("only a", MakePlan("Write a: test -f a"))
			result = h.run(agent.Request{Session: agent.Last, Auto: alone}, Mark(1, "in_progress"), Write("a", ""), Mark(1, "done"))
			rig.Equal(t, []any{result.Stop, result.Tasks, h.view.Plan().Tasks[0].Remark}, []any{event.Completed, event.TaskCounts{Total: 1, Done: 1}, "verified"})
			rig.Equal(t, len(last[event.Report](h).Dropped), 0)

			// The start is a message too, so there is a way back to the plan.
			h.rewind(3, "")
			rig.Equal(t, []any{h.Has("a"), h.opened("").Status().Proposed, h.opened("").Plan().Closed}, []any{false, true, 0})
			result = h.run(agent.Request{Session: agent.Last}, Write("a", ""), Mark(1, "done"))
			rig.Equal(t, result.Tasks.Done, 1)
		})
	}
}

func TestPlanningWithoutAPlanDoesNotComplete(t *testing.T) {
	h := newAuto(t)
	rig.Equal(t, h.plan("add files", Say("I would add them."), Say("As I said.")).Stop, event.NoPlan)
	rig.Equal(t, h.view.Status().Proposed, false)

	h.run(agent.Request{Session: agent.Last}, Write("early", ""), MakePlan("Write a"))
	rig.Equal(t, []any{h.Has("early"), h.view.Status().Proposed}, []any{false, true}) // a resume goes on planning
	rig.Equal(t, h.plan("why that?", Say("Because.")).Stop, event.Completed)
}

func TestTheModelAsksWhileItPlans(t *testing.T) {
	h := newAuto(t)
	ask := Call("ask_user", "question", "Which bird?", "choices", []string{"Gull", " Tern ", "Gull"})
	h.answers = []string{"Tern", event.ChoiceYouDecide}
	h.plan("add a bird", ask, Call("ask_user", "question", "How many?"), MakePlan("Add it"))
	rig.Equal(t, h.questions[0].Choices, []string{"Gull", "Tern", event.ChoiceYouDecide})
	rig.Contains(t, h.Results()[0], "chose: Tern")
	rig.Contains(t, h.Results()[1], "leaves it to you")

	h.run(agent.Request{Session: agent.Last, Compact: true}, Say("My notes."))
	h.plan("go on")
	rig.Contains(t, h.lastRequest(""), "My notes.", "Which bird? The user chose: Tern")

	h.Model.Play(ask, MakePlan("Add it"))
	h.with(func(a *agent.Agent) {
		run, err := a.Start(t.Context(), agent.Request{Prompt: "add a bird", Plan: true, Attended: true})
		rig.Must(t, err)
		for e := range run.Events() {
			if _, asks := e.(event.Question); asks {
				_, err := a.Steer("", "a puffin")
				rig.Must(t, err)
			}
		}
	})
	rig.Contains(t, h.lastRequest(""), "the message that follows", "a puffin")
	rig.Contains(t, h.rewind(2, ""), "> /plan a puffin")
}
