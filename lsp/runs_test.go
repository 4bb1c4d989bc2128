package lsp_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// turns returns the sessions that a plugin has been turned to, in order.
func turns(t *testing.T, e *rig.Editor) (sessions []string) {
	for _, message := range e.Received("agentd/view") {
		var patch present.Patch
		rig.Must(t, json.Unmarshal([]byte(message), &patch))
		if patch.Snapshot {
			sessions = append(sessions, patch.Session)
		}
	}
	return slices.Compact(sessions)
}

// awaitRuns returns the newest list that a plugin has been sent, once it has some states.
func awaitRuns(t *testing.T, e *rig.Editor, states ...string) (runs []present.Summary) {
	t.Helper()
	rig.Await(t, "the runs "+strings.Join(states, ", "), func() bool {
		all := e.Received("agentd/runs")
		if len(all) == 0 {
			return false
		}
		var list struct{ Runs []present.Summary }
		rig.Must(t, json.Unmarshal([]byte(all[len(all)-1]), &list))
		runs = list.Runs
		return slices.EqualFunc(runs, states, func(run present.Summary, state string) bool { return run.State == state })
	})
	return runs
}

func TestTwoRunsKeepTheirOwnQuestions(t *testing.T) {
	p, e := start(t, withPanel, rig.Asking)
	open(p, e, "a.txt", "")
	awaitRuns(t, e)
	p.Model.Play(Bash("touch one"))
	first := e.Execute("agentd.send", "first task").Session
	e.AwaitState(first, "waiting")
	p.Model.Play(Bash("touch two"))
	second := e.Execute("agentd.slash", rig.Object{"prompt": "/isolate second task", "session": first}).Session
	e.AwaitState(second, "waiting")
	runs := awaitRuns(t, e, "waiting", "waiting")
	rig.Contains(t, runs[0].Question, "touch two")
	rig.Contains(t, runs[1].Question, "touch one")
	rig.Contains(t, e.AwaitMessage(diagnostics, "“second task”: Run `touch two`"), "“first task”: Run `touch one`")
	e.AwaitMessage("$/progress", "“second task” in a copy · step 1: waiting")

	// A command without a session means the run that is shown, and not the newest.
	e.Execute("agentd.slash", rig.Object{"prompt": "/resume " + first, "session": second})
	rig.Equal(t, e.Execute("agentd.status").Session, first)
	e.Execute("agentd.stop")
	rig.Equal(t, e.AwaitState(first, "ended").Stop, "cancelled")

	e.Execute("agentd.choose", rig.Object{"session": second, "choice": "Allow"})
	rig.Equal(t, e.AwaitState(second, "ended").Stop, "completed")
	rig.Equal(t, awaitRuns(t, e, "idle")[0].Copy.State, "unapplied")
	rig.Equal(t, turns(t, e), []string{first, second, first})
	rig.Equal(t, []bool{p.Has("one"), p.Has("two")}, []bool{false, false})
}

func TestWithoutAPluginEachRunIsNamed(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: rig.Unsupported}, rig.Asking)
	p.Model.Play(Bash("touch one"))
	first := e.Execute("agentd.ask", "first").Session
	e.AwaitState(first, "waiting")
	p.Model.Play(Bash("touch two"))
	second := e.Execute("agentd.ask", "second").Session
	e.AwaitMessage("window/showMessage", "“second”: Run `touch two`")
	rig.Equal(t, e.Execute("agentd.steer", "be quick").Session, second)
	e.AwaitMessage("window/showMessage", "Your message went to “second”.")
	e.Execute("agentd.stop", second[:8])
	e.AwaitMessage("window/showMessage", "“second”: stopped")
	e.AwaitState(second, "ended")
	rig.Equal(t, e.Execute("agentd.status").Session, first)
}

func TestARunThatWaitsItsTurnShowsSo(t *testing.T) {
	p, e := start(t, withPanel, "limits.isolated_runs = 1")
	p.Model.Play(silence)
	e.Execute("agentd.ask", "--isolated first")
	rig.Await(t, "the request", func() bool { return len(p.Model.Requests()) == 1 })
	second := e.Execute("agentd.ask", "--isolated second").Session
	doing := awaitRuns(t, e, "queued", "running")[0].Doing
	e.AwaitMessage("$/progress", "“second” in a copy · "+strings.ToLower(doing[:1])+doing[1:])
	e.Execute("agentd.stop")
	rig.Equal(t, e.AwaitState(second, "ended").Stop, "cancelled")
}

// failThenPass is the script of two attempts in turn, of which only the second passes needsGood.
var failThenPass = []Reply{
	MakePlan("Try"), Write("bad", "bad\n"), Mark(1, "done"), Say("Done."), Say("Done."),
	MakePlan("Try"), Write("good", "good\n"), Mark(1, "done"), Say("Made it good."),
}

var needsGood = []string{`auto.check = "test -f good"`, "auto.turns = 1"}

func TestAPluginIsTurnedToTheWinningAttempt(t *testing.T) {
	p, e := start(t, withPanel, needsGood...)
	p.Model.Play(failThenPass...)
	first := e.Execute("agentd.auto", rig.Object{"prompt": "make it", "models": []string{"cheap", "dear"}, "in_turn": true}).Session
	winner := awaitRuns(t, e, "idle", "idle")[0].Session
	rig.Await(t, "the winner to be shown", func() bool { return slices.Equal(turns(t, e), []string{first, winner}) })
	for _, message := range e.Received("agentd/view") {
		if strings.Contains(message, `"snapshot":true`) && strings.Contains(message, `"session":"`+winner) {
			rig.Contains(t, message, "Made it good.") // it was not shown as it started
		}
	}
	e.Execute("agentd.apply")
	rig.Equal(t, []bool{p.Has("good"), p.Has("bad")}, []bool{true, false})
}

func TestWithoutAPluginOnlyTheWinnerIsOffered(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: "Apply"}, needsGood...)
	p.Model.Play(failThenPass...)
	e.Execute("agentd.auto", "--attempts 2 --in-turn make it")
	e.AwaitMessage("window/showMessage", "agentd: Applied")
	rig.Equal(t, []any{p.Has("good"), p.Has("bad"), len(e.Received("window/showMessageRequest"))}, []any{true, false, 1})
}

func TestAStopWithoutASessionStopsAllAttempts(t *testing.T) {
	p, e := start(t, withPanel, needsGood...)
	p.Model.Play(silence, silence)
	e.Execute("agentd.slash", "/attempts 2 make it")
	runs := awaitRuns(t, e, "running", "running")
	rig.Await(t, "both requests", func() bool { return len(p.Model.Requests()) == 2 })
	e.AwaitMessage("$/progress", "attempt 2 of 2 · ")
	e.Execute("agentd.steer", "be quick")
	for _, run := range runs {
		e.AwaitMessage("agentd/event", `"session":"`+run.Session+`","event":{"type":"queued"`)
	}
	e.Execute("agentd.stop")
	for _, run := range runs {
		rig.Equal(t, e.AwaitState(run.Session, "ended").Stop, "cancelled")
	}
}
