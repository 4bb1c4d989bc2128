package agent_test

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestTheFirstRequest(t *testing.T) {
	h := newHarness(t)
	h.Env = append(h.Env, "PATH=/usr/bin:/bin")
	h.Write("AGENTS.md", "\xef\xbb\xbfUse tabs.\r\n")
	h.run(agent.Request{Prompt: "make it retry", Focus: &agent.Focus{
		Path: h.Write("a.go", ""), Language: "go", First: 3, Last: 4, Text: "f(`\r\n```)",
		Diagnostics: []agent.Diagnostic{{Line: 3, Message: "undefined: f"}},
	}})
	body := h.Model.Requests()[0].Body
	got := strings.NewReplacer(h.Dir, "/project", runtime.GOOS, "OS", `\n`, "\\n\n", `},{"function"`, "},\n"+`{"function"`).Replace(string(body))
	got = regexp.MustCompile(`\w+ \d{4}-\d\d-\d\d`).ReplaceAllString(got, "DATE")
	if *update {
		rig.Must(t, os.WriteFile("testdata/first_request.txt", []byte(got), 0o644))
	}
	want, err := os.ReadFile("testdata/first_request.txt")
	rig.Must(t, err)
	rig.Equal(t, got, string(want))
	rig.Equal(t, len(body) < 6300, true)
}

func TestEachRequestExtendsTheLastAcrossAFollowUp(t *testing.T) {
	h := newHarness(t)
	h.Write("a.txt", "apples\n")
	first := h.run(agent.Request{}, Read("a.txt").And(Read("b.txt")), Say("Read them."))
	second := h.run(agent.Request{Session: first.Session[:5], Prompt: "and now?", Focus: &agent.Focus{First: 1, Last: 1, Text: "pears"}}, Say("Now this."))
	rig.Equal(t, []any{first.Text, first.Steps, second.Text, second.Steps, second.Session}, []any{"Read them.", 2, "Now this.", 1, first.Session})
	rig.Contains(t, h.lastRequest("user"), "and now?", "pears", "unnamed document")
	requests := h.Model.Requests()
	for i := 1; i < len(requests); i++ {
		earlier := requests[i-1].Body
		if !bytes.HasPrefix(requests[i].Body, earlier[:bytes.LastIndexByte(earlier, ']')]) {
			t.Errorf("request %d does not extend the one before", i+1)
		}
	}
}

func TestCallsOfOneReplyKeepTheirOrder(t *testing.T) {
	h := newHarness(t)
	h.Write("a.txt", "one\n")
	results := h.complete(Bash("sleep 0.05; cat a.txt").And(Read("a.txt"), Edit("a.txt", "one", "two"), Read("a.txt")))
	rig.Equal(t, results, []string{"one\nexit status 0", "1|one\n", "Edited a.txt", "1|two\n"})
}

func TestMistakesAreResultsThatSayWhatToDo(t *testing.T) {
	h := newHarness(t)
	h.Write("a.txt", "one\ntwo\n")
	raw := func(tool, arguments string) Reply {
		return Reply{Calls: []ToolCall{{Name: tool, Arguments: arguments}}}
	}
	for _, c := range []struct {
		call       Reply
		kind, says string
	}{
		{Call("open_sesame"), "unknown_tool", "read_file"},
		{raw("read_file", `{"path": "a.t`), "invalid_args", "not valid JSON"},
		{raw("read_file", `["a.txt"]`), "invalid_args", "object"},
		{raw("read_file", ``), "invalid_args", "read_file(path, offset?, limit?)"},
		{Call("read_file", "path", 7), "invalid_args", "path must be of type string"},
		{Call("read_file", "path", "a.txt", "offset", 9), "invalid_args", "2 lines"},
		{Call("write_file", "path", "a.txt"), "invalid_args", "content is missing"},
		{Read("a\x00"), "invalid_args", "NUL"},
		{Read("."), "invalid_args", "list_directory"},
		{Read("a.txt/b"), "not_found", "as if it were a folder"},
		{Edit("b.txt", "x", "y"), "not_found", "grep_files"},
		{Call("delete_file", "path", "."), "invalid_args", "folder"},
		{Call("grep_files", "pattern", "("), "invalid_args", "RE2"},
		{Call("bash", "command", "ls", "timeout", -1), "invalid_args", "timeout"},
		{Bash(" "), "invalid_args", "command"},
	} {
		result := h.one(c.call)
		rig.Failed(t, result, c.kind)
		rig.Contains(t, result, c.says)
	}
	rig.Equal(t, h.one(Call("read_file", "path", "a.txt", "offset", "2", "limit", nil, "reason", "curious")), "2|two\n")
	rig.Equal(t, h.Read("a.txt"), "one\ntwo\n")
}

func TestTheStepLimit(t *testing.T) {
	script := []Reply{Read("a"), Read("b"), Read("c"), Read("d"), Read("e")}
	for _, c := range []struct {
		answers []string
		stop    event.Stop
		steps   int
	}{
		{nil, event.StepLimit, 2},
		{[]string{""}, event.StepLimit, 2},
		{[]string{"Continue", "Save & Exit"}, event.Saved, 4},
	} {
		h := newHarness(t, "limits.steps = 2")
		h.answers = c.answers
		result := h.run(agent.Request{}, script...)
		rig.Equal(t, []any{result.Stop, result.Steps, len(h.Model.Requests())}, []any{c.stop, c.steps, c.steps})
	}
}

func TestTheCostLimit(t *testing.T) {
	h := newHarness(t, "model.input_price = 1", "model.output_price = 100", "limits.cost = 0.25")
	costly := Read("a")
	costly.Tokens = 1200
	result := h.run(agent.Request{}, costly, costly, costly)
	rig.Equal(t, []any{result.Stop, result.Steps}, []any{event.CostLimit, 2})
	rig.Equal(t, 0.24 < *result.Cost && *result.Cost <= 0.25, true)
	rig.Equal(t, h.Model.Requests()[1].MaxTokens < 1300, true)
}

func stall(started func()) Reply {
	return Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{\"content\":\"Let me\"}}]}\n\n")
		_ = http.NewResponseController(w).Flush()
		started()
		<-r.Context().Done()
	}}
}

func TestAStalledStreamCanBeStoppedOrTimeOut(t *testing.T) {
	h := newHarness(t)
	rig.Equal(t, h.run(agent.Request{Timeout: 100 * time.Millisecond}, stall(func() {})).Stop, event.TimedOut)
	h.onEvent = func(run *agent.Run, e event.Event) {
		if _, ok := e.(event.Text); ok {
			run.Stop()
		}
	}
	rig.Equal(t, h.run(agent.Request{}, stall(func() {})).Stop, event.Cancelled)
}

// holder is a command whose child leaves its session and holds a FIFO open. The
// returned function waits until that child is gone.
func holder(h *harness) (command string, awaitGone func()) {
	h.sh("mkfifo held")
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = os.ReadFile(h.Path("held"))
	}()
	detach := ""
	if runtime.GOOS == "linux" {
		detach = "setsid env -i"
	}
	return "(" + detach + " /bin/sh -c 'echo > started; /bin/sleep 600' > held &); echo waiting", func() {
		select {
		case <-gone:
		case <-time.After(rig.Patience):
			h.t.Fatal("the command's child is still running")
		}
	}
}

func TestStoppingEndsACommandAndTheSessionGoesOn(t *testing.T) {
	for _, sandbox := range []string{"", "sandbox.enabled = false"} {
		h := newHarness(t, edits, sandbox)
		command, awaitGone := holder(h)
		h.answers = []string{"Allow"}
		h.onEvent = func(run *agent.Run, e event.Event) {
			if _, ok := e.(event.Answer); ok {
				rig.Await(t, "the command to start", func() bool { return h.Has("started") })
				run.Stop()
			}
		}
		stopped := h.run(agent.Request{}, Bash(command+"; sleep 600").And(Write("never", "")))
		rig.Equal(t, stopped.Stop, event.Cancelled)
		awaitGone()

		rig.Equal(t, h.run(agent.Request{Session: "last"}).Stop, event.Completed)
		rig.Failed(t, h.Results()[0], "interrupted")
		rig.Failed(t, h.Results()[1], "interrupted")
		rig.Equal(t, h.Has("never"), false)
	}
}

func TestAChildThatHoldsTheOutputEndsAtTheTimeout(t *testing.T) {
	h := newAuto(t)
	command, awaitGone := holder(h)
	result := h.one(Call("bash", "command", command+"; until [ -e started ]; do sleep 0.01; done", "timeout", 2))
	rig.Failed(t, result, "timeout")
	rig.Contains(t, result, "waiting")
	awaitGone()
}

func TestCommands(t *testing.T) {
	h := newAuto(t)
	rig.Equal(t, h.one(Bash("read line; echo $? >&2; exit 3")), "1\nexit status 3")
	rig.Contains(t, h.one(Bash("kill -9 $$")), "exit status 137")
	rig.Contains(t, h.one(Bash("cat /dev/tty")), "exit status 1")
	noisy := h.one(Bash("seq 3000000"))
	rig.Contains(t, noisy, "1\n2\n3\n", "bytes of output were cut", "\n3000000\n[The middle of this output is lost")
	rig.Equal(t, len(noisy) <= 32<<10, true)
	rig.Failed(t, h.one(Bash("head -c 1100000000 /dev/zero")), "too_large")
}

func TestTheKeyReachesNothingButTheServer(t *testing.T) {
	const key = "made-up-key-for-a-test"
	h := newAuto(t, `model.api_key_env = "MY_KEY"`)
	h.Env = append(h.Env, "MY_KEY="+key, "COPY=Bearer "+key, "OPENAI_API_KEY=another", "KEPT=yes")
	h.Write("leak.txt", "key = "+key+"\n")
	h.run(agent.Request{Prompt: "my key is " + key}, Bash("env > env.txt"), Read("leak.txt"), Edit("leak.txt", "key = [key]", "k = [key]"), Write("leak.txt", "new = [key]"),
		Bash("echo "+key), Say("It is "+key))
	rig.Equal(t, h.Read("leak.txt"), "new = "+key)
	rig.Contains(t, h.Read("env.txt"), "KEPT=yes")
	rig.Lacks(t, h.Read("env.txt"), key, "another")
	for _, request := range h.Model.Requests() {
		rig.Equal(t, request.Header.Get("Authorization"), "Bearer "+key)
		rig.Lacks(t, string(request.Body), key)
	}
	rig.Lacks(t, h.Read("../state/agentd.db")+fmt.Sprint(h.events), key)
}

func TestTheThirdIdenticalResultWarns(t *testing.T) {
	h := newAuto(t)
	h.Write("n", "1")
	test := Bash("echo FAIL")
	var warned []int
	for i, result := range h.complete(test, Edit("n", "1", "2"), test, Bash("echo 3 > n"), test, test, test, test) {
		if strings.Contains(result, "\nprogress_guard_warning: ") {
			warned = append(warned, i+1)
		}
	}
	rig.Equal(t, warned, []int{7, 8})
	notices := slices.DeleteFunc(h.events, func(e event.Event) bool { _, ok := e.(event.Warning); return !ok })
	rig.Equal(t, len(notices), 1)
	rig.Contains(t, fmt.Sprint(notices), "progress")
}

func TestASessionRunsOnlyOnceAtATime(t *testing.T) {
	h := newHarness(t)
	h.run(agent.Request{}, Say("First.").After(func() {
		h.with(func(a *agent.Agent) {
			session, err := a.Session("last")
			rig.Equal(t, []any{session.State, err}, []any{"running", nil})
			_, err = a.Start(t.Context(), agent.Request{Session: "last"})
			rig.Contains(t, fmt.Sprint(err), "running already")
		})
	}))
}

func TestASlowDoorDoesNotHoldUpTheRun(t *testing.T) {
	h := newHarness(t)
	h.onEvent = func(run *agent.Run, _ event.Event) {
		rig.Await(t, "the run to end", func() bool { return run.Result() != nil })
	}
	h.run(agent.Request{}, Read("a"), Say("One two three."))
	rig.Equal(t, h.events[len(h.events)-3], event.Event(event.Text{Text: "One two three."}))
}
