package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func steps(n int, step func(n int) Reply) (script []Reply) {
	for i := 1; i <= n; i++ {
		script = append(script, step(i))
	}
	return script
}

// firstWarning returns which result, from 1, is the first with the guard's advice, and that result.
func (h *harness) firstWarning() (number int, result string) {
	results := h.Results()
	i := slices.IndexFunc(results, func(result string) bool { return strings.Contains(result, event.AdviceMark) })
	if i < 0 {
		return 0, ""
	}
	return i + 1, results[i]
}

func TestWasteIsStopped(t *testing.T) {
	rerun := func(int) Reply { return Bash("bash test.sh") }
	readWhole := func(part func(n int) Reply) func(int) Reply {
		return func(n int) Reply {
			if n == 1 {
				return Read("long")
			}
			return part(n)
		}
	}
	for name, c := range map[string]struct {
		test          string
		step          func(n int) Reply
		warned, stuck int
		says          string
	}{
		"a temporary name": {"echo no file $(mktemp -u); exit 1", rerun, 3, 7, "same failure and nothing changed"},
		"a random number":  {"echo worker 1$(date +%N) died; exit 1", rerun, 3, 7, "same failure"},
		"a report":         {"echo FAIL; date +%N > report.xml; exit 1", rerun, 3, 7, "same failure"},
		"coverage":         {"echo ok; date +%N > coverage.db", rerun, 3, 7, "same result"},
		"another tail":     {"seq 500; exit 1", func(n int) Reply { return Bash(fmt.Sprint("bash test.sh 2>&1 | tail -", 5*n)) }, 3, 7, "same failure"},
		"the same edit":    {"", func(int) Reply { return Edit("long", "line 1\n", "line 1\nmore\n") }, 3, 7, "same edit"},
		"the same append":  {"", func(int) Reply { return Bash("echo more >> long") }, 3, 7, "same edit"},
		"edit and test at once": {"echo FAILED it; exit 1", func(n int) Reply {
			return Bash(fmt.Sprintf("cat > a.py <<E\nx = %d\nE\nbash test.sh", n))
		}, 6, 16, "none of the edits"},
		"parts of a file": {"", readWhole(func(n int) Reply { return Call("read_file", "path", "long", "offset", 3*n, "limit", 3) }), 5, 16, "same unchanged thing"},
		"parts by sed":    {"", readWhole(func(n int) Reply { return Bash(fmt.Sprintf("sed -n %d,%dp long", 3*n, 3*n+2)) }), 5, 16, "same unchanged thing"},
		"a missing program": {"", func(n int) Reply {
			return Bash("no-such-program --" + strings.Repeat("x", n))
		}, 3, 7, "same error"},
		"echoes":                    {"", func(n int) Reply { return Bash(fmt.Sprintf("echo done %d times", n)) }, 10, 15, "nothing new"},
		"the same green":            {"echo all pass", func(n int) Reply { return Bash(fmt.Sprint("bash test.sh -v", n)) }, 16, 31, "passed in the same words"},
		"an append that is counted": {"", func(int) Reply { return Bash("echo more >> long && wc -l long") }, 3, 7, "same edit"},
		"a passing test's report":   {"echo ok; date +%N > report.xml", rerun, 3, 7, "same result"},
		"a label before it":         {"echo FAIL; exit 1", func(n int) Reply { return Bash(fmt.Sprintf("echo attempt %d; bash test.sh", n)) }, 3, 7, "same failure"},
		"a hidden status": {"echo 1 failed; exit 1", func(n int) Reply {
			return Write("a", fmt.Sprint(n)).And(Bash("bash test.sh || true"))
		}, 12, 16, "none of the edits"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newAuto(t)
			h.Write(".gitignore", "*.db\n")
			h.Write("test.sh", c.test)
			h.sh("seq -f 'line %g' 200 > long")
			result := h.run(agent.Request{}, steps(40, c.step)...)
			warned, advice := h.firstWarning()
			rig.Equal(t, []any{result.Stop, warned, result.Steps}, []any{event.Stuck, c.warned, c.stuck})
			rig.Contains(t, advice, c.says)
		})
	}
}

func TestCheckingAfterTheLastTaskIsWaste(t *testing.T) {
	h := newAuto(t)
	h.Write("look.sh", "echo looks fine: $1")
	checks := steps(40, func(n int) Reply { return Bash(fmt.Sprint("sh look.sh ", n)) })
	result, _ := h.fly(slices.Concat([]Reply{MakePlan("One"), Mark(1, "done")}, checks)...)
	rig.Equal(t, []any{result.Stop, result.Steps}, []any{event.Stuck, 17})

	result, _ = h.fly(slices.Concat([]Reply{MakePlan("One")}, checks, []Reply{Mark(1, "done")})...)
	rig.Equal(t, result.Stop, event.Completed)
}

func TestHonestWorkGetsNoWarning(t *testing.T) {
	rig.Need(t, "make")
	for name, step := range map[string]func(n int) Reply{
		"an ignored database":        func(int) Reply { return Bash("sh step.sh") },
		"the same through make":      func(int) Reply { return Bash("make migrate") },
		"calls with another id":      func(n int) Reply { return Bash(fmt.Sprint("sh close.sh ", 4400+n)) },
		"one check for each file":    func(n int) Reply { return Bash(fmt.Sprintf("sh close.sh && cd . && sh -n copy%d", n)) },
		"one search in each file":    func(n int) Reply { return Bash(fmt.Sprint("grep -c same copy", n)) },
		"a log by sed":               func(n int) Reply { return Bash(fmt.Sprintf("sed -n %dp log", n)) },
		"files that are alike":       func(n int) Reply { return Read(fmt.Sprint("copy", n)) },
		"pages that are alike":       func(n int) Reply { return Call("read_file", "path", "zeros", "offset", 5*n, "limit", 5) },
		"searches that find nothing": func(n int) Reply { return Bash(fmt.Sprintf("grep word%d zeros", n)) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newAuto(t)
			h.Write(".gitignore", "*.db\n")
			h.Write("step.sh", "echo x >> queue.db; echo migrated one step")
			h.Write("Makefile", "migrate:\n\tsh step.sh\n")
			h.Write("close.sh", "echo closed")
			h.sh("for i in $(seq 20); do echo same > copy$i; done; yes 0 | head -200 > zeros; seq -f '10:00:%02g waiting' 50 > log")
			rig.Lacks(t, strings.Join(h.complete(steps(20, step)...), ""), event.AdviceMark)
		})
	}
}

func TestAnOldFailureDoesNotStopWorkThatGoesFromFileToFile(t *testing.T) {
	h := newAuto(t)
	h.Write("test.sh", "echo FAIL: an old one; exit 1")
	var script []Reply
	for i := range 25 {
		name := fmt.Sprint("file", i)
		h.Write(name, "untyped")
		script = append(script, Read(name), Edit(name, "untyped", "typed"), Bash("sh test.sh"))
	}
	h.complete(script...)
	warned, _ := h.firstWarning()
	rig.Equal(t, warned, 3*6)
}

func TestErrorsForOtherIDsAreOtherAttempts(t *testing.T) {
	h := newAuto(t)
	h.Write("get.sh", "echo there is no such order; exit 1")
	h.complete(steps(12, func(n int) Reply { return Bash(fmt.Sprint("sh get.sh ", n)) })...)
	warned, _ := h.firstWarning()
	rig.Equal(t, warned, 10)
}

func TestAdviceAboutExploringIsForTheModelAlone(t *testing.T) {
	h := newAuto(t)
	h.sh("for i in $(seq 35); do echo $i > file$i; done")
	h.complete(steps(35, func(n int) Reply { return Read(fmt.Sprint("file", n)) })...)
	warned, _ := h.firstWarning()
	rig.Equal(t, []any{warned, last[event.Warning](h)}, []any{24, event.Warning{}})
}
