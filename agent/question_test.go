package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestTheApprovalModesWithNobodyToAsk(t *testing.T) {
	for mode, want := range map[string]string{
		"read-only": "denied ran denied denied",
		"ask":       "denied ran ran denied",
		"edits":     "ran ran ran denied",
		"auto":      "ran ran ran ran",
	} {
		h := newHarness(t, fmt.Sprintf("approval = %q", mode), `permissions.allow = ["touch allowed"]`, "sandbox.enabled = false")
		var got []string
		for _, result := range h.complete(Write("edited", ""), Bash("ls"), Bash("touch allowed"), Bash("touch other")) {
			got = append(got, map[bool]string{true: "denied", false: "ran"}[strings.HasPrefix(result, "error: denied: ")])
		}
		rig.Equal(t, strings.Join(got, " "), want)
		rig.Equal(t, []bool{h.Has("edited"), h.Has("allowed"), h.Has("other")}, []bool{got[0] == "ran", got[2] == "ran", got[3] == "ran"})
	}
}

func TestThePreviewIsADryRun(t *testing.T) {
	h := newHarness(t, `approval = "ask"`)
	h.Write("a.txt", "one\n")
	h.answers = []string{"Deny", "Deny", "Deny", "Allow"}
	results := h.complete(Edit("a.txt", "absent", "x"), Edit("a.txt", "one", "two"), Call("delete_file", "path", "a.txt"), Bash("rm -r ."), Write("b.txt", "new\n"))
	rig.Failed(t, results[0], "no_match") // not worth a question
	for i, parts := range [][]string{{"Edit a.txt?", "-one\n+two"}, {"Delete a.txt?", "-one"}, {"`rm -r .`", h.Dir, "destructive"}, {"Create b.txt?", "+new"}} {
		rig.Contains(t, h.questions[i].Text+h.questions[i].Details, parts...)
	}
	rig.Failed(t, results[1], "denied")
	rig.Equal(t, h.Read("a.txt")+h.Read("b.txt"), "one\nnew\n")
}

func TestAYesDoesNotCoverTextWrittenSinceThePreview(t *testing.T) {
	h := newHarness(t, `approval = "ask"`)
	h.Write("a.txt", "old\n")
	h.answers = []string{"Allow"}
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if _, ok := e.(event.Question); ok {
			h.Write("a.txt", "the user's\n")
		}
	}
	rig.Failed(t, h.one(Write("a.txt", "the agent's\n")), "stale")
	rig.Equal(t, h.Read("a.txt"), "the user's\n")
}

func TestAlwaysAllowLastsUntilItIsRevoked(t *testing.T) {
	h := newHarness(t, edits)
	h.answers = []string{"Always Allow"}
	rig.Worked(t, h.complete(Bash("touch a"), Bash("touch a"))...)
	results := h.complete(Bash("touch a"), Bash("touch b"))
	rig.Worked(t, results[0])
	rig.Failed(t, results[1], "denied")

	h.folders = []string{h.Path("../home")}
	rig.Failed(t, h.one(Bash("touch a")), "denied")
	h.folders = []string{h.Dir}

	h.with(func(a *agent.Agent) {
		granted, err := a.Permissions()
		rig.Equal(t, []any{granted, err}, []any{[]string{"`touch a`"}, nil})
		rig.Must(t, a.Revoke([]int{0}))
	})
	rig.Failed(t, h.one(Bash("touch a")), "denied")
}

func TestOnlyTheFirstRealAnswerCounts(t *testing.T) {
	h := newHarness(t, edits)
	h.answers = []string{"Allow"} // too late
	h.onEvent = func(run *agent.Run, e event.Event) {
		if q, ok := e.(event.Question); ok {
			rig.Must(t, run.Answer(q.ID, ""))
			rig.Must(t, run.Answer("another", "Allow"))
			rig.Contains(t, fmt.Sprint(run.Answer(q.ID, "Maybe")), "not one of the choices")
			rig.Equal(t, run.OpenQuestion(), q.ID)
			rig.Must(t, run.Answer(q.ID, "Deny"))
		}
	}
	rig.Failed(t, h.one(Bash("touch a")), "denied")
}

func TestTheRecoveryQuestion(t *testing.T) {
	slow := func(n int) Reply { return Call("bash", "command", fmt.Sprint("cd . && sleep 60", n), "timeout", 0.01) }
	script := []Reply{slow(1), slow(2), slow(3), Bash("echo other"), slow(4), Bash("sleep 0")}
	for _, c := range []struct {
		answers []string
		want    [2]string
	}{
		{nil, [2]string{"error: circuit_open: sleep", "error: circuit_open"}},
		{[]string{"", "Skip This Step"}, [2]string{"error: circuit_open", `{"skipped":true,"reason":"`}},
		{[]string{"Continue", "Continue"}, [2]string{"error: timeout", "exit status 0"}},
		{[]string{"Reset All & Retry"}, [2]string{"error: timeout", "exit status 0"}},
	} {
		h := newHarness(t, `breaker.quiet = "0s"`)
		h.answers = c.answers
		results := h.complete(script...)
		rig.Worked(t, results[3])
		rig.Contains(t, results[4], c.want[0])
		rig.Contains(t, results[5], c.want[1])
	}

	h := newHarness(t)
	h.answers = []string{"Save & Exit"}
	saved := h.run(agent.Request{}, script...)
	rig.Equal(t, saved.Stop, event.Saved)
	rig.Equal(t, h.questions[0].Choices, []string{"Reset All & Retry", "Continue", "Skip This Step", "Save & Exit"})
	rig.Contains(t, h.questions[0].Text+h.questions[0].Details, "Open circuits: sleep", "sleep 603: the command was ended after 0.01 seconds")
	rig.Equal(t, h.run(agent.Request{Session: saved.Session}, Bash("sleep 0")).Stop, event.Completed)
	rig.Worked(t, h.Results()[5])
}

func TestSecretsNeedAYesForEachCall(t *testing.T) {
	h := newHarness(t)
	h.Write(".env", "TOKEN=made-up\n")
	h.Write("api/.env.local", "TOKEN=made-up\n")
	h.Write(".env.example", "TOKEN=example\n")
	h.link(".env", "alias")
	for _, call := range []Reply{Read(".env"), Read("alias"), Read("api/.env.local"), Edit(".env", "TOKEN=madeup", "x"), Write(".env", ""), Bash("cat .env")} {
		rig.Failed(t, h.one(call), "denied")
	}
	rig.Equal(t, h.one(Call("grep_files", "pattern", "TOKEN")), ".env.example:1:TOKEN=example\n")
	rig.Lacks(t, h.one(Call("grep_files", "pattern", "TOKEN", "path_pattern", ".env")), "made-up")
	rig.Worked(t, h.one(Write(".env.test", "NEW=1\n")))

	h.answers = []string{"Allow", "Deny", "Allow"}
	results := h.complete(Read(".env"), Read(".env"), Bash("cat .env"))
	rig.Contains(t, results[0], "TOKEN=[secret:TOKEN]")
	rig.Failed(t, results[1], "denied")
	rig.Contains(t, results[2], "TOKEN=[secret:TOKEN]")
}

func TestRateLimits(t *testing.T) {
	h := newHarness(t, "rate.changes = 2", "rate.tools.stat_file = { burst = 1, per_second = 0.001 }")
	h.answers = []string{"Deny", "Allow"}
	results := h.complete(Write("a", ""), Write("b", ""), Write("c", ""), Write("d", ""), Write("e", ""),
		Read("a"), Read("b"), Read("d"), Call("stat_file", "path", "a"), Call("stat_file", "path", "b"))
	rig.Contains(t, h.questions[0].Text, "unusually often")
	rig.Failed(t, results[2], "denied")
	rig.Worked(t, results[3:9]...)
	rig.Failed(t, results[9], "rate_limited")
}

func TestTheDefaultRatesLeaveHonestWorkAlone(t *testing.T) {
	h := newHarness(t)
	var reads, edits Reply
	for i := range 200 {
		name := fmt.Sprint(i)
		h.Write(name, "old\n")
		if reads = reads.And(Read(name)); i < 50 {
			edits = edits.And(Edit(name, "old", "new"))
		}
	}
	results := h.complete(reads, edits)
	rig.Equal(t, len(results), 250)
	rig.Worked(t, results...)
}

func TestGitDoesNotShowWhatIsClosed(t *testing.T) {
	h := newHarness(t, `permissions.protected = ["vault"]`)
	for _, name := range []string{".env", "vault/key", "src/a.go"} {
		h.Write(name, "KEY\n")
	}
	h.gitInit()
	h.Write("src/a.go", "changed\n")
	rig.Worked(t, h.complete(Bash("git diff"), Bash("git show --stat"), Bash("git grep KEY -- src"), Bash("git log --oneline"), Bash("git show HEAD:src/a.go"))...)
	h.Write("vault/key", "changed\n")
	for _, result := range h.complete(Bash("git diff | cat"), Bash("git show"), Bash("git grep KEY"), Bash("git log -p")) {
		rig.Failed(t, result, "denied")
	}
}

func TestHooksOutsideGitsFolderNeedAYes(t *testing.T) {
	h := newHarness(t)
	h.gitInit()
	h.sh("git config core.hooksPath .husky/_")
	rig.Failed(t, h.one(Write(".husky/pre-commit", "")), "denied")
}
