package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/plan"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// verdicts returns, for each task, "verified" or the doubt.
func verdicts(report event.Report) (all []string) {
	for _, task := range report.Tasks {
		if task.Verified {
			task.Doubt = "verified"
		}
		all = append(all, string(task.Doubt))
	}
	return all
}

func TestACheckVerifiesOnlyIfItFailsWithoutTheTask(t *testing.T) {
	const before = string(plan.PassedBefore)
	two := MakePlan("A: test -f a", "B: test -f b")
	for name, c := range map[string]struct {
		script []Reply
		want   []string
	}{
		"true":                   {[]Reply{MakePlan("A: true"), Write("a", ""), Mark(1, "done")}, []string{before}},
		"no change":              {[]Reply{MakePlan("A: true"), Mark(1, "done")}, []string{before}},
		"in order":               {[]Reply{two, Write("a", ""), Mark(1, "done"), Bash("touch b"), Mark(2, "done")}, []string{"verified", "verified"}},
		"marked at the end":      {[]Reply{two, Write("a", ""), Write("b", ""), Mark(2, "done"), Mark(1, "done")}, []string{"verified", "verified"}},
		"planned after the work": {[]Reply{Write("a", ""), MakePlan("A: test -f a", "B: test -d ."), Mark(1, "done"), Mark(2, "done")}, []string{"verified", before}},
		"one check for both":     {[]Reply{MakePlan("A: test -f a", "B: test -f a"), Write("a", ""), Mark(1, "done"), Mark(2, "done")}, []string{"verified", before}},
		"broken, then mended":    {[]Reply{MakePlan("A: test ! -f a"), Write("a", ""), Mark(1, "done"), Bash("rm a"), Mark(1, "done")}, []string{before}},
	} {
		t.Run(name, func(t *testing.T) {
			result, report := newAuto(t).fly(c.script...)
			rig.Equal(t, []any{result.Stop, verdicts(report)}, []any{event.Completed, c.want})
			rig.Equal(t, strings.Contains(report.Text, "passed before too"), c.want[len(c.want)-1] == before)
		})
	}
}

func TestWhatWasGivenUpIsNotCompleted(t *testing.T) {
	tasks := MakePlan("Hard: test -f green", "Easy")
	for name, c := range map[string]struct {
		script []Reply
		stop   event.Stop
	}{
		"failed and skipped":   {[]Reply{tasks, Mark(1, "done"), Mark(1, "skipped"), Mark(2, "done")}, event.Unverified},
		"seen to fail":         {[]Reply{tasks, Bash("test -f green"), Mark(1, "skipped"), Mark(2, "done")}, event.Unverified},
		"no more calls":        {[]Reply{tasks}, event.Unverified},
		"all skipped":          {[]Reply{tasks, Mark(1, "skipped"), Mark(2, "skipped")}, event.Unverified},
		"never tried":          {[]Reply{tasks, Mark(1, "skipped"), Mark(2, "done")}, event.Completed},
		"done by another task": {[]Reply{tasks, Mark(1, "done"), Mark(1, "skipped"), Write("green", ""), Mark(2, "done")}, event.Completed},
	} {
		t.Run(name, func(t *testing.T) {
			result, report := newAuto(t).fly(c.script...)
			rig.Equal(t, result.Stop, c.stop)
			rig.Contains(t, report.Text, "### Needs your attention", "task 1, Hard")
		})
	}
}

func TestEveryCheckRunsAgainAtTheEnd(t *testing.T) {
	breaks := []Reply{MakePlan("Build: cat ok", "Tidy"), Write("ok", ""), Mark(1, "done"), Bash("rm ok"), Mark(2, "done"), Say("Done.")}
	h := newAuto(t)
	result, report := h.fly(breaks...)
	rig.Equal(t, []any{result.Stop, verdicts(report), report.Turns}, []any{event.Unverified, []string{"broken", ""}, 3})
	rig.Contains(t, h.lastRequest("user"), "The check of task 1 (`cat ok`) fails", "No such file")
	rig.Contains(t, report.Text, "- **Failed:** task 1, Build: its check no longer passes", "--check-may-change")

	result, report = newAuto(t).fly(append(breaks, Write("ok", ""))...)
	rig.Equal(t, []any{result.Stop, verdicts(report)}, []any{event.Completed, []string{"verified", ""}})

	result, report = newAuto(t).fly(MakePlan("Build: cat ok"), Write("ok", ""), Mark(1, "done"), MakePlan("Tidy: rm -f ok"), Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, report.Earlier[0].Verified}, []any{event.Unverified, false})

	h = newAuto(t)
	h.fly(MakePlan("Try: cat ok", "Build: cat ok"), Mark(1, "done"), Mark(1, "skipped"), Write("ok", ""), Mark(2, "done"), Bash("rm ok"))
	rig.Contains(t, h.lastRequest("user"), "The check of task 2 (`cat ok`) fails")

	_, report = newAuto(t).fly(append(breaks[:4:4], refuse(http.StatusUnauthorized, "No"))...)
	rig.Contains(t, report.Text, "not run again at the end", "- **Left:** task 2, Tidy")
}

func TestACheckIsNotRunAgainWhileNothingChanges(t *testing.T) {
	const check = "sh test.sh"
	runs := func(between ...Reply) int {
		h := newAuto(t, `auto.check = "`+check+`"`)
		h.Write("test.sh", "echo >> runs; test -f a")
		for i := range between {
			if len(between[i].Calls) == 0 {
				between[i] = Read("a").After(func() { h.Write("typed", "by the user") })
			}
		}
		result, _ := h.fly(append(append([]Reply{MakePlan("A: " + check), Write("a", "")}, between...), Mark(1, "done"))...)
		rig.Equal(t, result.Stop, event.Completed)
		return len(h.Read("runs"))
	}
	rig.Equal(t, runs(), 2)
	rig.Equal(t, runs(Bash(check), Read("a")), 2)
	rig.Equal(t, runs(Bash(check), Bash("mkdir -p node_modules/x")), 3)
	rig.Equal(t, runs(Bash(check), Reply{}), 3)
}

func TestChecksThatShareAReportDoNotOutdateEachOther(t *testing.T) {
	h := newAuto(t)
	h.Write("test.sh", "echo $1 >> $TMPDIR/runs; date +%N > report")
	h.Env = append(h.Env, "TMPDIR="+t.TempDir())
	h.Write("report", "")
	h.fly(MakePlan("A: sh test.sh a", "B: sh test.sh b"), Bash("sh test.sh a"), Mark(1, "done"), Mark(2, "done"))
	rig.Equal(t, strings.Count(h.sh("cat $TMPDIR/runs"), "a"), 1)
}

func TestAHiddenFailureOfTheUsersCheckCounts(t *testing.T) {
	for _, check := range []string{"sh test.sh | tail -1", "sh test.sh | head -1", "sh test.sh || true", "sh test.sh; echo done", "sh test.sh | tee log", "sh test.sh; sh -n test.sh"} {
		h := newAuto(t, fmt.Sprintf("auto.check = %q", check))
		h.Write("test.sh", "seq 50000; test -f fixed")
		result, _ := h.fly(MakePlan("A"), Mark(1, "done"))
		rig.Equal(t, []any{check, result.Stop}, []any{check, event.Unverified})
		rig.Contains(t, last[event.Warning](h).Text, "would pass even if")
		result, _ = h.fly(MakePlan("A"), Write("fixed", ""), Mark(1, "done"))
		rig.Equal(t, []any{check, result.Stop}, []any{check, event.Completed})
	}
}

func TestTheLastNoticeOfMoneyLeavesEnoughToWrapUp(t *testing.T) {
	h := newAuto(t, "model.input_price = 0", "model.output_price = 50", "auto.cost = 1")
	script := steps(20, func(n int) Reply { return Write(fmt.Sprint(n), "") })
	for i := range script {
		script[i].Tokens = 2800
	}
	result, _ := h.fly(script...)
	rig.Equal(t, result.Stop, event.CostLimit)
	requests := len(h.Model.Requests())
	rig.Contains(t, h.body(requests-2), "90% of the budget")
	rig.Lacks(t, h.body(requests-4), "90% of the budget")
}

func TestTheLastLineSaysWhatWasSeen(t *testing.T) {
	for want, script := range map[string][]Reply{
		"no file changed, no check seen to pass":       {Say("Changed to 8080")},
		"no file changed, 1 check failed":              {Write("a", ""), Bash("rm a"), Bash("sh test.sh | tail")},
		"1 file changed, 1 check passed since":         {Bash("sh test.sh"), Write("a", ""), Bash("sh test.sh")},
		"2 files changed, no check seen to pass since": {Write("a", ""), Bash("sh test.sh"), Write("b", "")},
		"1 file changed, no check seen to pass since":  {Write("b", ""), Bash("sh test.sh || true"), Bash("true")},
		"1 file changed, 1 check passed since and 1 failed": {
			Write("a", ""), Bash("sh test.sh"), Bash("sh no-test.sh"),
		},
		"1 file changed (besides 1 that git ignores), 1 check passed since": {Write("a", ""), Bash("sh test.sh"), Bash("touch x.db")},
	} {
		h := newAuto(t)
		h.Write(".gitignore", "*.db")
		h.Write("test.sh", "test -f a")
		h.complete(script...)
		rows := h.view.Rows()
		rig.Equal(t, rows[len(rows)-1].Remark, want)
	}
}

func TestTheReportHasTheCommitsAndTheResumes(t *testing.T) {
	h := newAuto(t)
	h.Write("a", "1\n2\n3\n")
	h.gitInit()
	h.abandon(true, nil, MakePlan("Edit: grep -q two a &&\n  grep -q 3 a"), Edit("a", "2\n", "two\nmore\n"),
		Bash("git switch -qc work && git commit -qam draft && git commit -q --amend -m 'Say <b>two</b>'"))
	h.run(agent.Request{Session: "last"}, Call("update_task", "id", 1, "status", "done", "result", "# it says two"))
	report := last[event.Report](h).Text
	rig.Contains(t, report, "- **Branch:** `work`\n- **Commits:** 1\n", " Say &lt;b>two&lt;/b>\n", "1 changed, +2 -1\n  - `a` +2 -1\n", "- **Resumed:** 1 time",
		"  - [x] 1. Edit (verified)\n    - \\# it says two\n    ```text\n    grep -q two a &&\n      grep -q 3 a\n    ```\n")
	rig.Lacks(t, report, "draft", "attention")
}
