package acp_test

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAPlanIsRevisedAndThenStarted(t *testing.T) {
	c := start(t, rig.Asking, `permissions.allow = ["test"]`)
	c.must("session/set_mode", object{"modeId": "plan"})
	c.answer("Revise in Words")
	rig.Failed(t, c.complete(Write("a", ""), MakePlan("Make a: test -f a"), Say("Here it is."))[0], "denied")
	title, content, options := c.question(0)
	rig.Equal(t, []string{title, options}, []string{"Start this plan?", "Start=allow_once, Start Alone=allow_always, Revise in Words=reject_once"})
	rig.Contains(t, content, "Make a", "check: test -f a")
	rig.Equal(t, c.screen().plans, []string{"Make a · check: `test -f a`: pending"})

	c.answer("Start", "Allow")
	c.Model.Play(MakePlan("Make b: test -f b"), Say("Revised."), Bash("touch b"), Mark(1, "done"))
	c.command("b, not a")
	s := c.screen()
	rig.Equal(t, []any{c.Has("a"), c.Has("b"), s.modes}, []any{false, true, []string{"edits"}})
	rig.Equal(t, s.plans[len(s.plans)-1], "Make b · check: `test -f b`: completed")
	title, _, _ = c.question(2)
	rig.Contains(t, title, "touch b")
}

func TestAPlanIsStartedAlone(t *testing.T) {
	c := start(t, `approval = "ask"`, "sandbox.enabled = false")
	c.answer("Start Alone")
	c.Model.Play(MakePlan("Make a: test -f a"), Say("Here it is."), Bash("touch a"), Mark(1, "done"))
	rig.Contains(t, c.command("/plan make a"), "Autonomous run")
	rig.Equal(t, []any{c.Has("a"), len(c.questions)}, []any{true, 1})
	rig.Equal(t, c.screen().modes, []string{"plan", "ask", "autonomous", "ask"})
}

func TestAPlanWaitsThroughACancelAndALoad(t *testing.T) {
	c := start(t, rig.Asking, `permissions.allow = ["test"]`)
	c.Model.Play(MakePlan("Make a: test -f a"), Say("Here it is."))
	stop := c.sendBehind("/plan make a")
	c.awaitQuestion()
	c.cancel()
	rig.Equal(t, []any{<-stop, len(c.Model.Requests())}, []any{"cancelled", 2})

	rig.Equal(t, c.load(), "plan")
	rig.Equal(t, c.screen().plans, []string{"Make a · check: `test -f a`: pending"})
	rig.Contains(t, c.screen().agent, "send /start")
	c.Model.Play(Write("a", ""), Mark(1, "done"))
	c.command("/start")
	rig.Equal(t, []any{c.Has("a"), c.screen().modes}, []any{true, []string{"edits"}})
}

func TestSwitchingToPlanStopsARunFromChangingAnything(t *testing.T) {
	c := start(t, rig.Asking)
	plan := func() { _, _ = c.call("session/set_mode", object{"modeId": "plan"}) }
	rig.Failed(t, c.complete(Write("a", "").After(plan))[0], "denied")
	rig.Contains(t, c.screen().agent, "Planning starts with your next message")
}

func whichStore() Reply {
	return Call("ask_user", "question", "Which store?", "choices", []string{"SQLite", "Files"})
}

func TestTheModelsQuestionAsAForm(t *testing.T) {
	t.Parallel()
	p := rig.NewProject(t)
	c := connectWith(t, p, object{"elicitation": object{"form": object{}}}).open(p.Dir)
	c.with(func() {
		c.filled = []object{
			{"action": "accept", "content": object{"choice": "Files"}},
			{"action": "accept", "content": object{"choice": "Files", "words": "but compressed"}},
			{"action": "decline"},
			{"action": "cancel"},
		}
	})
	c.Model.Play(times(4, whichStore())...)
	rig.Equal(t, c.send("/plan add a store"), "cancelled")
	rig.Contains(t, c.forms[0], `"message":"Which store?"`, `"const":"SQLite"`, `"const":"You Decide"`, `"words"`, `"sessionId":"`+c.session)
	results := c.Results()
	rig.Contains(t, results[0], "The user chose: Files")
	rig.Contains(t, strings.Join(c.LastRequest().Texts("user"), "\n"), "Files\n\nbut compressed")
	rig.Contains(t, results[2], "leaves it to you")
	rig.Equal(t, len(c.questions), 0)

	// A client whose form fails is asked in the other way.
	c.answer("SQLite", "Revise in Words")
	rig.Contains(t, c.complete(whichStore(), MakePlan("Add it"))[4], "The user chose: SQLite")
}

func TestTheModelsQuestionWithoutForms(t *testing.T) {
	c := start(t)
	c.answer("Give Guidance…")
	c.Model.Play(whichStore())
	rig.Contains(t, c.command("/plan add a store"), "Send your answer as a message.")
	title, _, options := c.question(0)
	rig.Equal(t, []string{title, options}, []string{"Which store?", "SQLite=allow_once, Files=allow_once, You Decide=allow_once, Answer in Words…=reject_once"})

	c.answer("Revise in Words")
	c.Model.Play(MakePlan("Add it"))
	c.command("Postgres")
	rig.Contains(t, string(c.LastRequest().Body), "Which store?", "Postgres", "still planning")
	rig.Equal(t, len(c.forms), 0)
}
