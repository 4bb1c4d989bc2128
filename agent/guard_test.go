package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func times(n int, replies ...Reply) []Reply { return slices.Repeat(replies, n) }

func (h *harness) stats() (stats session.Stats) {
	h.with(func(a *agent.Agent) {
		sessions, err := a.Sessions(false)
		rig.Must(h.t, err)
		stats, err = a.Stats(sessions...)
		rig.Must(h.t, err)
	})
	return stats
}

func TestALoopWithNobodyToAskEndsAsStuck(t *testing.T) {
	h := newAuto(t)
	h.Write("test.sh", "date +%T.%N; echo FAIL; exit 1")
	result := h.run(agent.Request{}, times(20, Bash("sh test.sh > out.log; cat out.log"))...)
	rig.Equal(t, []any{result.Stop, result.Steps}, []any{event.Stuck, 7})
	rig.Contains(t, result.Detail, "same bash call 5 times")
	rig.Failed(t, h.Results()[5], "blocked")

	// The guard's state is the session's: it outlasts the process, but not a word from the user.
	rig.Equal(t, h.run(agent.Request{Session: "last"}, times(20, Bash("sh test.sh > out.log; cat out.log"))...).Steps, 1)
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "again"}, times(20, Bash("sh test.sh > out.log; cat out.log"))...).Steps, 7)

	h.Configure("guard.enabled = false")
	rig.Lacks(t, strings.Join(h.complete(times(10, Read("test.sh"))...), ""), "progress_guard_warning")
}

func TestWhatACommandChangesCountsForMoreThanItsName(t *testing.T) {
	h := newAuto(t)
	h.Write("flag", "left\n")
	h.Write("check.sh", "sed 'y/leftrigh/righleft/' flag > t; mv t flag")
	result := h.run(agent.Request{}, times(30, Bash("sh check.sh"))...)
	rig.Equal(t, result.Stop, event.Stuck)
	rig.Contains(t, result.Detail, "to and fro")
}

func TestTheStuckQuestion(t *testing.T) {
	for choice, want := range map[string][]string{
		"Continue":       {"1|text\n", "1|text\n"},
		"Skip This Step": {`{"skipped":true,`, "error: blocked: "},
	} {
		h := newHarness(t)
		h.Write("a", "text\n")
		h.answers = []string{choice}
		results := h.complete(times(8, Read("a"))...)
		rig.Equal(t, h.questions[0].Choices, []string{"Continue", "Rewind", "Skip This Step", "Save & Exit"})
		rig.Equal(t, []bool{strings.HasPrefix(results[6], want[0]), strings.HasPrefix(results[7], want[1])}, []bool{true, true})
	}
	for choice, stop := range map[string]event.Stop{"Save & Exit": event.Saved, "": event.Stuck} {
		h := newHarness(t)
		h.answers = []string{choice}
		rig.Equal(t, h.run(agent.Request{}, times(20, Call("no_such_tool"))...).Stop, stop)
		rig.Equal(t, h.run(agent.Request{Session: "last"}).Stop, event.Completed)
	}
}

func TestRewindTakesBackTheHistoryAndTheFiles(t *testing.T) {
	h := newHarness(t)
	h.Write("flag", "left\n2\n3\n")
	h.answers = []string{"Rewind"}
	loop := times(6, Edit("flag", "left", "right"), Edit("flag", "right", "left"))
	loop[3] = loop[3].After(func() { h.Write("other", "the user's") })
	results := h.complete(slices.Concat([]Reply{Write("good", "work")}, loop, []Reply{Edit("flag", "3", "three")})...)
	rig.Equal(t, results, []string{"Created good", "Edited flag"})
	rig.Contains(t, h.lastRequest("user"), "rewound", `edit_file {"new":"right","old":"left","path":"flag"} gave: Edited flag`)
	rig.Equal(t, h.Read("flag")+h.Read("good"), "left\n2\nthree\nwork")

	// The log has it all, and folds to the same history after a restart.
	before := h.lastRequest("")
	h.run(agent.Request{Session: "last", Prompt: "more"})
	rig.Equal(t, strings.HasPrefix(h.lastRequest(""), before), true)
	rig.Equal(t, h.stats().Tools[0].Calls, 13)
	h.undo()
	rig.Equal(t, []any{h.Read("flag"), h.Has("good"), h.Has("other")}, []any{"left\n2\n3\n", false, true})
}

func TestRewindRestoresWhatTheLoopLeftChanged(t *testing.T) {
	h := newHarness(t)
	h.Write("flag", "left")
	h.answers = []string{"Rewind"}
	var script []Reply
	for i := range 13 { // no two calls are alike, so none is blocked
		script = append(script, Write(strings.Repeat("./", i)+"flag", []string{"right", "left"}[i%2]))
	}
	h.complete(script...)
	rig.Equal(t, h.Read("flag"), "left")
	rig.Lacks(t, h.lastRequest("user"), "Someone else")
}

func TestOnlyFaultsOfAToolOpenItsCircuit(t *testing.T) {
	h := newAuto(t)
	h.Write("crash", "kill -SEGV $$")
	h.Write("test.sh", "kill -SEGV $$")
	h.Write("a.txt", "text")
	for command, opens := range map[string]bool{"no-such-program %d | cat": true, "exec sh crash %d": true, "exec sh test.sh %d": false, "ls nothing%d": false} {
		var script []Reply
		for i := range 4 {
			script = append(script, Bash(fmt.Sprintf(command, i)))
		}
		rig.Equal(t, fmt.Sprint(command, strings.HasPrefix(h.complete(script...)[3], "error: circuit_open: ")), fmt.Sprint(command, opens))
	}
	rig.Failed(t, h.complete(Edit("a.txt", "a", ""), Edit("a.txt", "b", ""), Edit("a.txt", "c", ""), Edit("a.txt", "d", ""))[3], "no_match")
	rig.Equal(t, h.stats().OpenedCircuits, 2)
}

func TestAnOpenCircuitNamesAFallback(t *testing.T) {
	h := newAuto(t, "breaker.failures = 1")
	for _, program := range []string{"rg", "ast-grep"} {
		h.Write("../bin/"+program, "#!/bin/sh\nkill -ABRT $$")
	}
	h.sh("chmod +x ../bin/*")
	h.Env = append(h.Env, "PATH="+h.Path("../bin")+":/usr/bin:/bin")
	results := h.complete(Bash("rg x"), Bash("rg -i -A2 'a b' src | head"), Call("ast_grep", "pattern", "x"), Call("ast_grep", "pattern", "f($$$A)"))
	rig.Contains(t, results[1], `error: circuit_open: rg `, `grep_files with {"path_pattern":"src","pattern":"(?i)a b"}`)
	rig.Contains(t, results[3], `error: circuit_open: ast_grep `, `grep_files with {"pattern":"f\\(.*\\)"}`)
}

func TestTheRecoveryQuestionIsNotAskedTwiceInARow(t *testing.T) {
	h := newHarness(t, "breaker.failures = 1")
	h.answers = []string{"Skip This Step"}
	rig.Failed(t, h.complete(Call("bash", "command", "sleep 60", "timeout", 0.01), Bash("sleep 0"), Bash("sleep 0.0"))[2], "circuit_open")
}

func TestBacktracking(t *testing.T) {
	const on, two = "backtrack.enabled = true", "backtrack.max_retries = 2"
	bad := Call("read_file", "which", "a")
	h := newHarness(t, on, two, "model.input_price = 0", "model.output_price = 1000")
	result := h.run(agent.Request{}, bad, Call("open_sesame").And(Read("a")), Call("list_directory", "path", "."), bad, bad, bad, bad)
	requests := h.Model.Requests()
	rig.Equal(t, requests[2].Messages, requests[0].Messages)
	rig.Contains(t, strings.Join(requests[6].Texts("user"), ""), "path is missing")
	rig.Equal(t, len(h.Results()), 2) // the good call, and the mistake after the explanation
	rig.Equal(t, fmt.Sprintf("%d %d %.2f %.2f", result.Discarded.Count, result.Discarded.CompletionTokens, result.Discarded.Cost, *result.Cost), "5 50 0.05 0.08")
	rig.Equal(t, h.stats().Discarded, result.Discarded)

	h.Configure(on, two, "backtrack.inject_user_message = false")
	rig.Failed(t, h.complete(bad, bad, bad)[0], "invalid_args")
	rig.Equal(t, h.lastRequest("user"), "do the task")

	rig.Equal(t, len(h.complete(Write("made", "").And(bad))), 2)
	rig.Equal(t, h.Has("made"), true)
}

func TestTheInterrogator(t *testing.T) {
	h := newHarness(t, "interrogate.enabled = true")
	h.Write("a", "old\n")
	h.answers = []string{"Save & Exit"}
	h.run(agent.Request{}, slices.Concat([]Reply{Edit("a", "old", "new")}, times(3, Read("a")), []Reply{Say("I hoped that it would change.")}, times(9, Read("a")))...)
	requests := h.Model.Requests()
	rig.Equal(t, len(requests), 9)
	rig.Contains(t, requests[4].Texts("user")[0], "same read_file call 3 times", `{"path":"a"}`, "1|new", "+new", "turn 1", "tokens")
	rig.Lacks(t, string(requests[4].Body), `"tools"`)
	rig.Lacks(t, h.lastRequest(""), "I hoped")
	rig.Contains(t, h.questions[0].Details, "I hoped that it would change.")
	h.with(func(a *agent.Agent) {
		session, _ := a.Session("last")
		events, _ := a.Events(session)
		rig.Contains(t, fmt.Sprint(events), "repeat I hoped")
	})

	rig.Equal(t, len(h.complete(append(times(3, Read("a")), Reply{Raw: http.NotFound}, Read("b"))...)), 4)
}
