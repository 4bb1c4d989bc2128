package agent_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func hooks(name string, commands ...string) string {
	list, _ := json.Marshal(commands)
	return fmt.Sprintf("hooks.%s = %s", name, list)
}

// spacing is a formatter.
const spacing = `sed -i 's/ *= */ = /' a.txt`

// logging is a hook that notes its input beside the workspace.
const logging = `cat >> ../hook.log`

type hookInput struct {
	Event, Session, Workspace, Tool, Result, Stop, Title, Text string

	Arguments map[string]any
	Paths     []string
}

func (h *harness) hookInputs() (all []hookInput) {
	for line := range strings.Lines(h.Read("../hook.log")) {
		var in hookInput
		rig.Must(h.t, json.Unmarshal([]byte(line), &in))
		all = append(all, in)
	}
	return all
}

func (h *harness) hookWarnings() (all []string) {
	for _, e := range h.events {
		if w, ok := e.(event.Warning); ok && strings.Contains(w.Text, "hook") {
			all = append(all, w.Text)
		}
	}
	return all
}

func TestWhatHooksAreTold(t *testing.T) {
	h := newAuto(t, hooks("before_call", logging), hooks("after_call", logging), hooks("before_stop", logging), server("s", ""), `permissions.deny = ["rm"]`)
	const token = "made-up-\"token-0123456789"
	h.Env = append(h.Env, "MY_TOKEN="+token)
	h.Write("known", token)
	result := h.run(agent.Request{},
		Call("write_file", "file_path", h.Path("./dir/../a.txt"), "content", "a && b\n"), Bash("rm a.txt"), Call("nonsense"),
		patch("*** Update File: a.txt\n*** Move to: b.txt\n@@\n-a && b\n+c"), Call("mcp_s_echo", "n", 7), Read("known"), Say("Done."))

	var story []string
	inputs := h.hookInputs()
	for _, in := range inputs {
		rig.Equal(t, []string{in.Session, in.Workspace}, []string{result.Session, h.Dir})
		story = append(story, fmt.Sprint(in.Event, " ", in.Tool, in.Paths))
	}
	rig.Equal(t, story, []string{
		"before_call write_file[a.txt]", "after_call write_file[a.txt]", "before_call apply_patch[a.txt b.txt]", "after_call apply_patch[a.txt b.txt]",
		"before_call mcp_s_echo[]", "after_call mcp_s_echo[]", "before_call read_file[]", "after_call read_file[]", "before_stop [b.txt]",
	})
	rig.Contains(t, fmt.Sprint(inputs[0].Arguments["path"]), "a.txt")
	rig.Equal(t, inputs[1].Result, h.Results()[0])
	rig.Equal(t, fmt.Sprint(inputs[4].Arguments), "map[n:7]")
	rig.Equal(t, inputs[8].Text, "Done.")
	rig.Contains(t, h.Read("../hook.log"), "a && b", "[secret:MY_TOKEN]")
	rig.Lacks(t, h.Read("../hook.log"), "token-0123456789")
}

func TestAHookRefusesACallBeforeAnyoneIsAsked(t *testing.T) {
	h := newHarness(t, `approval = "ask"`, hooks("after_call", logging),
		hooks("before_call", `if grep -q gen.go; then echo chatter; cat known >&2; echo 'Edit the template' >&2; exit 2; fi`))
	h.Env = append(h.Env, "MY_TOKEN=made-up-token-0123456789")
	h.Write("known", "made-up-token-0123456789\n")
	h.answers = []string{event.ChoiceDeny, event.ChoiceAllow}
	results := h.complete(Write("gen.go", "x"), Write("denied", "x"), Write("template", "x"))
	rig.Failed(t, results[0], "denied")
	rig.Contains(t, results[0], "Edit the template")
	rig.Lacks(t, results[0], "chatter", "0123456789")
	rig.Equal(t, h.Has("gen.go"), false)
	rig.Equal(t, len(h.hookInputs()), 1)
	rig.Equal(t, len(h.hookWarnings()), 0)
}

func TestAFormatterIsPartOfTheAgentsChange(t *testing.T) {
	h := newHarness(t, edits, hooks("after_call", spacing, `! grep -n TODO a.txt || exit 2`))
	h.Write("a.txt", "a = 1\nb = 1\n")
	var shown []event.ToolResult
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if result, ok := e.(event.ToolResult); ok {
			shown = append(shown, result)
		}
	}
	results := h.complete(Edit("a.txt", "a = 1", "a=2"), Edit("a.txt", "a = 2", "a=TODO"), Write("a.txt", "c=3\n"))
	rig.Worked(t, results...)
	rig.Contains(t, results[0], "a hook of the user's changed a.txt", "-a=2\n+a = 2")
	rig.Contains(t, results[1], "1:a = TODO")
	rig.Lacks(t, h.lastRequest("user"), "has changed")
	rig.Contains(t, shown[0].Diff, "-a = 1\n+a = 2\n")
	rig.Equal(t, *shown[0].Edit, event.Edit{Before: "a = 1\nb = 1\n", After: "a = 2\nb = 1\n"})
	rig.Equal(t, h.Read("a.txt"), "c = 3\n")
	h.undo()
	rig.Equal(t, h.Read("a.txt"), "a = 1\nb = 1\n")
}

func TestHooksAroundReadsThatRunSideBySide(t *testing.T) {
	h := newAuto(t, hooks("before_call", "cat >> before"), hooks("after_call", "cat >> after"))
	script := Read("0")
	for i := range 10 {
		h.Write(fmt.Sprint(i), fmt.Sprint("text ", i))
		script = script.And(Bash(fmt.Sprint("cat ", i)))
	}
	results := h.complete(script)
	rig.Equal(t, results[10], "text 9\nexit status 0")
	rig.Equal(t, strings.Count(h.Read("before")+h.Read("after"), "\n"), 22)
	h.undo()
	rig.Equal(t, h.Has("before") || h.Has("after"), false)
}

func TestAHookThatFailsIsNamedOnceAndRefusesNothing(t *testing.T) {
	for command, want := range map[string]string{
		"exit 0":                  "",
		"./missing.sh":            "missing.sh",
		"no-such-program | cat":   "needs no-such-program, which is not installed",
		"./plain.sh":              "failed with status 126",
		"date +%N >&2; exit 1":    "failed with status 1",
		"sleep 600 &":             "left processes running",
		"cat /dev/zero >&2":       "was ended after 16 MiB of output",
		"echo x > .envrc; exit 0": "was held back by the sandbox",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(command, ".envrc") {
				needTracing(t)
			}
			h := newHarness(t, hooks("before_call", command))
			h.Write("plain.sh", "exit 2\n")
			h.answers = []string{event.ChoiceAllow} // so that a hook could ask too
			rig.Worked(t, h.complete(Write("large", strings.Repeat("more than a pipe holds\n", 10000)), Write(".exrc", ""))...)
			warnings := h.hookWarnings()
			rig.Equal(t, len(warnings), min(len(want), 1))
			for _, warning := range warnings {
				rig.Contains(t, warning, "The before_call hook `"+command+"`", want, "refuses no call")
			}
		})
	}
}

func TestAHookThatKeepsHangingIsLeftOut(t *testing.T) {
	h := newAuto(t, hooks("after_call", "sleep 600"), `hooks.timeout = "50ms"`, "breaker.failures = 1")
	rig.Worked(t, h.complete(steps(5, func(n int) Reply { return Bash(fmt.Sprint("sleep 0; touch ", n)) })...)...)
	warnings := h.hookWarnings()
	rig.Equal(t, len(warnings), 2)
	rig.Contains(t, warnings[0], "The after_call hook `sleep 600` was ended after")
	rig.Contains(t, warnings[1], "3 times in a row", "goes on without it")
}

func TestHooksStayInTheSandbox(t *testing.T) {
	h, _ := newConfined(t, hooks("after_call", `echo "[$MY_TOKEN]" > seen; echo theirs > ~/notes`))
	h.Env = append(h.Env, "MY_TOKEN=made-up-token-0123456789")
	rig.Worked(t, h.one(Write("a", "")))
	rig.Equal(t, h.sh("cat ~/notes seen"), "mine\n[]\n")
	rig.Equal(t, len(h.hookWarnings()), 1)
}

func TestAHookGetsWhatTheSettingsAllowAndNoMore(t *testing.T) {
	needTracing(t)
	needNamespaces(t)
	hook := hooks("after_call", "git config core.pager mine")
	h := newRepository(t, hook)
	h.complete(Write("one", ""))
	rig.Lacks(t, h.Read(".git/config"), "mine")
	const allowing = `permissions.allow = ["git config core.pager"]`
	rig.Contains(t, h.hookWarnings()[0], allowing)

	h.Configure(hook, allowing)
	h.complete(Write("two", ""))
	rig.Contains(t, h.Read(".git/config"), "mine")
}

func TestHooksChangeNothingWhileTheRunOnlyReads(t *testing.T) {
	needNamespaces(t)
	guard := hooks("before_call", `if grep -q private; then echo Keep out >&2; exit 2; fi`, "exit 7")
	for _, sandbox := range []string{"sandbox.enabled = true", "sandbox.enabled = false"} {
		h := newHarness(t, sandbox, guard, hooks("after_call", spacing+" || exit 2"), hooks("before_stop", "touch stopped; exit 2"))
		h.Write("a.txt", "a=1\n")
		h.run(agent.Request{ReadOnly: true}, Read("a.txt"), Read("private"), Call("delegate", "task", "look"), Read("./private"), Say("Refused."))
		rig.Lacks(t, h.Results()[0], "hook")
		rig.Contains(t, h.Results()[1], "Keep out")
		rig.Contains(t, h.body(4), "Keep out") // the helper's
		rig.Equal(t, h.Read("a.txt"), "a=1\n")
		rig.Equal(t, h.Has("stopped"), false)
		rig.Equal(t, len(h.hookWarnings()), 1)
	}
}

func TestAHookThatFailsForAHelperIsNamedToTheUser(t *testing.T) {
	h := newHarness(t, hooks("before_call", "! grep -q read_file"))
	h.complete(Call("delegate", "task", "look"), Read("a"), Say("Nothing."))
	rig.Equal(t, len(h.hookWarnings()), 1)
}

func TestBeforeStopKeepsARunGoingThreeTimesAtMost(t *testing.T) {
	h := newHarness(t, edits, hooks("before_stop", `test -f done || { echo 'It is missing' >&2; exit 2; }`))
	result := h.run(agent.Request{}, times(9, Say("Done."))...)
	rig.Equal(t, []any{result.Stop, result.Steps, *result.Evidence}, []any{event.Completed, 4, event.Evidence{Failed: 1}})
	rig.Equal(t, strings.Count(h.lastRequest("user"), "It is missing"), 3)
	rig.Contains(t, h.hookWarnings()[0], "test -f done", "still says no")

	result = h.run(agent.Request{}, Say("Done."), Write("done", ""), Say("Now."))
	rig.Equal(t, []any{result.Text, *result.Evidence}, []any{"Now.", event.Evidence{Files: 1, Passed: 1}})
}

func TestStoppingARunEndsItsHook(t *testing.T) {
	h := newHarness(t, hooks("before_stop", "sleep 600"))
	stopAt[event.ToolCall](h)
	rig.Equal(t, h.run(agent.Request{}, Say("Done.")).Stop, event.Cancelled)
	rig.Equal(t, len(h.hookWarnings()), 0)
}

func TestTheChecksSeeWhatBeforeStopChanges(t *testing.T) {
	h := newAuto(t, `auto.check = "grep -q 'a=1' a.txt"`, hooks("before_call", logging), hooks("before_stop", spacing))
	result, _ := h.fly(MakePlan("Write: grep -q 'a=1' a.txt"), Write("a.txt", "a=1\n"), Mark(1, "done"), Say("Done."))
	rig.Equal(t, result.Stop, event.Unverified)
	rig.Contains(t, h.lastRequest("user"), "After your answer, a hook of the user's changed a.txt")
	rig.Lacks(t, h.lastRequest("user"), "Someone else")
	rig.Equal(t, len(h.hookInputs()), 3) // and none for a check

	h = newAuto(t, hooks("before_stop", "touch made; exit 2"))
	result, report := h.fly(MakePlan("Write"), Write("a.txt", ""), Mark(1, "done"), Say("Done."))
	rig.Equal(t, []any{result.Stop, result.Steps, *result.Evidence}, []any{event.Completed, 7, event.Evidence{Files: 2, Failed: 1}})
	rig.Contains(t, fmt.Sprint(report), "the before_stop hook")
}

func TestACheckSaysNothingOfWhatAHookChangesAfterIt(t *testing.T) {
	rig.Need(t, "make")
	for hook, passed := range map[string]int{"true": 1, spacing: 0} {
		h := newAuto(t, hooks("after_call", hook))
		h.Write("Makefile", "test:\n\ttrue\n")
		h.Write("a.txt", "a=1\n")
		rig.Equal(t, h.run(agent.Request{}, Bash("make test")).Evidence.Passed, passed)
	}
}

func TestHooksHideNoLoopFromTheGuard(t *testing.T) {
	const noisy = `echo "$RANDOM-x$RANDOM$RANDOM" | tr 0-9 a-j | tee -a log >&2; exit 2`
	for _, c := range []struct {
		hook string
		call Reply
	}{
		{hooks("after_call", noisy), Read("a.txt")},
		{hooks("before_call", noisy), Read("a.txt")},
		{hooks("after_call", spacing), Edit("a.txt", "a = 1", "a=1")},
	} {
		h := newAuto(t, c.hook)
		h.Write("a.txt", "a = 1\n")
		rig.Equal(t, h.run(agent.Request{}, times(20, c.call)...).Stop, event.Stuck)
	}
}

func TestAProjectsHooksNeedTrustAndAddToTheUsers(t *testing.T) {
	h := newAuto(t, hooks("after_call", "echo user >> ran"))
	h.Write(".agentd.toml", hooks("after_call", "echo project >> ran", "echo user >> ran")+"\n"+hooks("notify", logging))
	h.complete(Write("a", ""))
	rig.Contains(t, h.hookWarnings()[0], "not trusted", "hooks.after_call, hooks.notify")
	rig.Equal(t, h.Has("../hook.log"), false)
	_, err := config.Trust(h.Env, h.Dir)
	rig.Must(t, err)
	h.complete(Write("b", ""))
	rig.Equal(t, h.Read("ran"), "user\nuser\nproject\n")

	h.Configure(hooks("before_call", "if true; then"))
	_, _, err = config.Load(config.Sources{Env: h.Env})
	rig.Contains(t, fmt.Sprint(err), "hooks.before_call: entry 1 is not a valid shell command")
}

func TestAHookOfSeveralLinesInACRLFFileReadsWhatIsToBeWritten(t *testing.T) {
	h := newAuto(t, "hooks.before_call = ['''\r\nif grep -q '\"content\":\"TODO'; then\r\n  exit 2\r\nfi\r\n''']")
	results := h.complete(Write("a.txt", "TODO"), Write("b.txt", "done"))
	rig.Failed(t, results[0], "denied")
	rig.Worked(t, results[1])
}
