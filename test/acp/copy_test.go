package acp_test

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestACopyIsNoNewsOfTheEditorsFilesUntilItIsApplied(t *testing.T) {
	c := start(t)
	c.Write("a", "one\n\n\ntwo\n")
	c.must("session/set_config_option", object{"configId": "workspace", "value": "copy"})
	c.complete(Edit("a", "one", "ONE"))
	for range 2 { // as it happened, and as it is loaded
		s := c.screen()
		rig.Equal(t, s.lines(), []string{"completed edit: Edit a"})
		rig.Contains(t, render(s.calls[0].content), "```diff\n", "-one\n+ONE\n")
		rig.Contains(t, s.agent, "Working in a copy", "Send /apply")
		c.load()
	}
	rig.Equal(t, []any{c.Read("a"), len(c.writes)}, []any{"one\n\n\ntwo\n", 0})
	_, err := c.call("session/set_config_option", object{"configId": "workspace", "value": "files"})
	rig.Contains(t, words(err), "works in its copy for good")

	c.typeIn("a", "one\n\n\ntyped\n")
	rig.Contains(t, c.command("/apply"), "Applied")
	rig.Equal(t, []any{c.Read("a"), c.writes}, []any{"ONE\n\n\ntyped\n", []string{c.Path("a")}})
	rig.Contains(t, c.command("/undo"), "Undid the apply")
	rig.Equal(t, c.Read("a"), "one\n\n\ntyped\n")
	rig.Contains(t, c.command("/discard"), "- `/discard yes`")
	rig.Contains(t, c.command("/discard yes"), "Discarded the copy")
}

func TestAConflictWithUnsavedTextIsResolved(t *testing.T) {
	c := start(t)
	c.Write("a", "old\n")
	c.command("/isolate")
	rig.Equal(t, strings.HasSuffix(c.screen().options, " copy"), true)
	c.complete(Edit("a", "old", "theirs"))
	c.typeIn("a", "mine\n")
	rig.Contains(t, c.command("/apply"), "conflict", "- `/resolve`: Resolve with agent")
	rig.Equal(t, len(c.writes), 0)

	c.Model.Play(Read("a"), Write("a", "both\n"))
	c.command("/resolve")
	rig.Contains(t, strings.Join(c.Results(), ""), "<<<<<<<", "mine")
	c.command("/apply")
	rig.Equal(t, c.Read("a"), "both\n")
}

func TestATaskInACopyIsANewConversationWithAWayBack(t *testing.T) {
	c := start(t)
	c.complete(Write("a", "a\n"))
	c.Model.Play(Write("b", "b\n"))
	rig.Contains(t, c.command("/isolate write b"), "/resume "+c.session+" comes back")
	rig.Lacks(t, string(c.LastRequest().Body), "do the task")
	rig.Equal(t, c.Has("b"), false)
	c.command("/apply")
	rig.Equal(t, c.Read("b"), "b\n")

	c.command("/resume " + c.session)
	rig.Equal(t, strings.HasSuffix(c.screen().options, " files"), true)
	c.command("go on")
	rig.Equal(t, c.LastRequest().Texts("user")[0], "do the task")
}

func TestOneSessionListsAnotherThatRuns(t *testing.T) {
	c := start(t, rig.Asking)
	c.Model.Play(Bash("touch one"))
	first := c.session
	waiting := c.sendBehind("/isolate first task")
	c.awaitQuestion()

	c.open(c.Dir)
	c.Model.Play(Write("two", "two\n"))
	c.command("/isolate second task")
	rig.Contains(t, c.command("/runs"), "first task · Waiting for your answer: Run `touch one`", "second task · Completed", "not applied")
	c.session = first
	c.cancel()
	rig.Equal(t, <-waiting, "cancelled")
}

func TestEachAttemptIsACallAndTheWinnerGoesOn(t *testing.T) {
	c := start(t, `auto.check = "test -f good"`, "auto.turns = 1")
	c.Model.Play(
		MakePlan("Try"), Write("bad", "bad\n"), Mark(1, "done"), Say("Done."), Say("Done."),
		MakePlan("Try"), Write("good", "good\n"), Mark(1, "done"), Say("Made it good."))
	rig.Contains(t, c.command("/attempts 2 --in-turn make it"), "Made it good.", "Send /apply")
	lines := c.screen().lines()
	rig.Equal(t, len(lines), 2)
	rig.Contains(t, lines[1], "completed other: Attempt 2 of 2, the winner: scripted · Completed")
	c.command("/apply")
	rig.Equal(t, []bool{c.Has("good"), c.Has("bad")}, []bool{true, false})
}

func TestAnAttemptsQuestionNamesIt(t *testing.T) {
	c := start(t, `auto.check = "true"`, `auto.approval = "ask"`, `permissions.allow = ["true"]`)
	c.Model.Play(MakePlan("Try"), Write("a", "a\n"))
	stop := c.sendBehind("/attempts 2 --in-turn make it")
	c.awaitQuestion()
	title, content, _ := c.question(0)
	rig.Contains(t, title, "Attempt 1 of 2: ")
	rig.Contains(t, content, "```diff\n")
	c.cancel()
	rig.Equal(t, []any{<-stop, len(c.Model.Requests())}, []any{"cancelled", 2})
}
