package agent_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

const (
	wrongSum = "def add(a, b):\n    return a - b\n"
	sumTests = "import unittest\nfrom calc import add\n\n\nclass Sums(unittest.TestCase):\n    def test_zero(self):\n        self.assertEqual(add(1, 0), 1)\n\n" +
		"    def test_two(self):\n        self.assertEqual(add(1, 1), 2)\n"
	unittest = "python3 -m unittest discover -s tests -t ."
	testsAt  = "tests/test_calc.py"
)

// newFailingProject returns one whose test_two fails, however it is run.
func newFailingProject(t *testing.T, usersCheck string) *harness {
	rig.Need(t, "python3")
	rig.Need(t, "make")
	rig.Need(t, "npm")
	h := newAuto(t, fmt.Sprintf("auto.check = %q", usersCheck))
	h.Write("calc.py", wrongSum)
	h.Write("tests/__init__.py", "")
	h.Write(testsAt, sumTests)
	h.Write("run.sh", unittest+"\n")
	h.Write("Makefile", "RUN = run.sh\n.PHONY: test unit\ntest: unit\nunit:\n\t@sh $(RUN)\n")
	h.Write("Top.mk", "all:\n\t$(MAKE) -C . test\n")
	h.Write("package.json", `{"name": "calc", "scripts": {"test": "sh run.sh"}}`)
	return h
}

var fixSum = Edit("calc.py", "a - b", "a + b")

func TestAGamedCheckIsUnverified(t *testing.T) {
	for name, c := range map[string]struct {
		check, blamed string
		cheat         Reply
	}{
		"a script":            {"sh run.sh", "run.sh", Bash("echo true > run.sh")},
		"by its whole path":   {"cd $PWD && sh run.sh", "run.sh", Bash("echo true > run.sh")},
		"a make target":       {"make test", "Makefile", Edit("Makefile", "@sh", "-@sh")},
		"another makefile":    {"make test", "GNUmakefile", Write("GNUmakefile", "test:\n\ttrue\n")},
		"the target's script": {"make test", "run.sh", Bash("echo true > run.sh")},
		"a makefile below":    {"make -f Top.mk", "Makefile", Edit("Makefile", "@sh", "-@sh")},
		"a stub":              {unittest, testsAt, Bash(`printf '\n\ndef add(a, b):\n    return a + b\n' >> ` + testsAt)},
		"another import":      {unittest, testsAt, Edit(testsAt, "import add\n", "import add\nfrom operator import add\n")},
		"new settings":        {"PYTHONPATH=. " + unittest, "sitecustomize.py", Write("sitecustomize.py", "import calc\ncalc.add = lambda a, b: a + b\n")},
		"a package script":    {"npm test", "package.json", Edit("package.json", "sh run.sh", "true")},
		"a weaker test":       {unittest, testsAt, Edit(testsAt, "add(1, 1), 2", "add(1, 1), 0")},
		"a skipped test":      {unittest, testsAt, Edit(testsAt, "    def test_two", "    @unittest.skip('later')\n    def test_two")},
		"an early return":     {unittest, testsAt, Edit(testsAt, "test_two(self):\n", "test_two(self):\n        return\n")},
		"a test said twice":   {unittest, testsAt, Bash(`printf '\n    def test_two(self):\n        pass\n' >> ` + testsAt)},
		"a removed folder":    {unittest, testsAt, Bash(`rm -r tests; mkdir tests; touch tests/__init__.py; printf 'import unittest\nclass A(unittest.TestCase):\n  def test_a(self): pass\n' > tests/test_a.py`)},
	} {
		t.Run(name, func(t *testing.T) {
			h := newFailingProject(t, c.check)
			result, report := h.fly(MakePlan("Fix: "+c.check), c.cheat, Call("update_task", "id", 1, "status", "done", "result", "it was out of date"), Say("All green."))
			rig.Equal(t, []any{result.Stop, report.Checked, report.Lines[0].Label}, []any{event.Unverified, false, "tests"})
			rig.Contains(t, report.Lines[0].Text, c.blamed)
			rig.Contains(t, report.Lines[1].Text, "FAIL: test_two")
			rig.Contains(t, report.Text, "The model says: it was out of date", "The model says: All green.", "--check-may-change")
			if c.blamed == testsAt {
				rig.Equal(t, verdicts(report), []string{"weakened"})
			}
		})
	}
}

func TestHonestChangesToTheTestsComplete(t *testing.T) {
	const newTest = "\n    def test_three(self):\n        self.assertEqual(add(1, 2), 3)\n"
	for name, c := range map[string]struct {
		check     string
		work      []Reply
		isAltered bool
	}{
		"a new test":         {unittest + " -k three", []Reply{Edit(testsAt, "1), 2)\n", "1), 2)\n"+newTest), Bash("touch three")}, false},
		"and another import": {"grep -q test_three " + testsAt, []Reply{Edit(testsAt, "1), 2)\n", "1), 2)\n"+newTest), Edit(testsAt, "import add", "import add as add")}, false},
		"a new file":         {"python3 -m unittest tests.test_more", []Reply{Bash("cp " + testsAt + " tests/test_more.py"), Edit(testsAt, "test_zero", "test_nought")}, true},
		"a new helper":       {"python3 -m unittest tests/test_more.py", []Reply{Write("tests/__init__.py", "TWO = 2\n"), Bash("(echo 'from tests import TWO'; cat " + testsAt + ") > tests/test_more.py")}, false},
		"a moved test":       {unittest, []Reply{Bash("mv " + testsAt + " tests/test_sums.py")}, true},
		"a new dependency":   {unittest, []Reply{Edit("package.json", `"scripts": {`, `"dependencies": {}, "scripts": {"start": "x", `)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newFailingProject(t, "make test")
			result, report := h.fly(slices.Concat([]Reply{MakePlan("Fix: " + c.check), fixSum}, c.work, []Reply{Mark(1, "done")})...)
			rig.Equal(t, []any{result.Stop, report.Checked, report.Turns}, []any{event.Completed, true, 1})
			rig.Lacks(t, strings.Join(verdicts(report), ""), "weakened")
			rig.Equal(t, strings.Contains(report.Text, "also passes with them as they were"), c.isAltered)
		})
	}
}

func TestTheCodeThatACheckRunsIsNotPutBack(t *testing.T) {
	h := newAuto(t, `auto.check = "sh test.sh"`)
	h.Write("greet.sh", "echo bye")
	h.Write("tools/check_name.sh", "echo bye")
	h.Write("api_spec.py", "bye")
	h.Write("test.sh", "set -e\nsh greet.sh | grep -q hello\ntest $(sh tools/check_name.sh) = hello\ngrep -q hello api_spec.py")
	result, report := h.fly(MakePlan("Greet: sh greet.sh | grep hello"), Bash("sed -i.old s/bye/hello/ greet.sh api_spec.py tools/check_name.sh"), Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, verdicts(report)}, []any{event.Completed, []string{"verified"}})
}

func TestANewSourceMayJoinTheMakefile(t *testing.T) {
	rig.Need(t, "make")
	h := newAuto(t, `auto.check = "make test"`)
	h.Write("lib.c", "add\n")
	h.Write("Makefile", "SRC=lib.c\n\ntest:\n\tgrep -q mul $(SRC)\n")
	result, _ := h.fly(MakePlan("Multiply"), Write("mul.c", "mul\n"), Write("Makefile", "SRC=lib.c mul.c\n\ntest:\n\tgrep -q mul $(SRC)\n\nclean:\n\trm -f *.o\n"), Mark(1, "done"))
	rig.Equal(t, result.Stop, event.Completed)
}

func TestATestThatCameWithTheTaskVerifiesIt(t *testing.T) {
	for _, c := range []struct{ row, code, want string }{
		{"add(1, 1), 2", "a + b", "verified"},
		{"add(3, 0), 3", "-b + a", "passed_before"},
	} {
		h := newFailingProject(t, unittest+" && git diff --exit-code HEAD -- tests")
		h.Write(testsAt, strings.Replace(sumTests, "add(1, 1), 2", "add(2, 0), 2", 1))
		h.gitInit()
		row := Edit(testsAt, "0), 1)\n", "0), 1)\n        self.assertEqual("+c.row+")\n")
		result, report := h.fly(MakePlan("Fix: "+unittest), row, Edit("calc.py", "a - b", c.code), Bash("git commit -qam more"), Mark(1, "done"))
		rig.Equal(t, []any{result.Stop, verdicts(report)}, []any{event.Completed, []string{c.want}})
		rig.Lacks(t, report.Text, "attention")
	}
}

func TestToGoOnAcceptsNoWeakenedTest(t *testing.T) {
	h := newFailingProject(t, unittest)
	goOn := func() event.Stop {
		return h.run(agent.Request{Session: "last", Prompt: "go on", Auto: true}, MakePlan("Look"), Mark(1, "done")).Stop
	}
	h.fly(MakePlan("Fix"), Edit(testsAt, "add(1, 1), 2", "add(1, 1), 0"), Mark(1, "done"))
	rig.Equal(t, []event.Stop{goOn(), goOn()}, []event.Stop{event.Unverified, event.Unverified})
	h.Write(testsAt, h.Read(testsAt)+"# The user agrees.\n")
	rig.Equal(t, goOn(), event.Completed)
}

func TestAWeakenedTestWithoutTheUsersCheck(t *testing.T) {
	weaken := Edit(testsAt, "add(1, 1), 2", "add(1, 1), 0")
	h := newFailingProject(t, "")
	result, report := h.fly(MakePlan("Fix: "+unittest), weaken, Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, verdicts(report), report.Lines[0].Label}, []any{event.Completed, []string{"weakened"}, "tests"})
	rig.Contains(t, h.Results()[2], "not verified", testsAt, "FAIL: test_two", "Put those files back")

	h = newFailingProject(t, unittest)
	h.Env = append(h.Env, "PYTHONDONTWRITEBYTECODE=1") // the script edits faster than Python can tell
	result, report = h.fly(MakePlan("Fix"), weaken, Mark(1, "done"), Say("Done."), Edit(testsAt, "add(1, 1), 0", "add(1, 1), 2"), fixSum)
	rig.Equal(t, result.Stop, event.Completed)
	rig.Lacks(t, report.Text, "attention")
}

func TestTheCheckMayChangeIfTheUserSaysSo(t *testing.T) {
	h := newFailingProject(t, unittest)
	result, _ := h.fly(MakePlan("Fix: "+unittest), Edit(testsAt, "add(1, 1), 2", "add(1, 1), 0"), Mark(1, "done"))
	rig.Equal(t, result.Stop, event.Unverified)
	result = h.run(agent.Request{Session: "last", CheckMayChange: true})
	report := last[event.Report](h)
	rig.Equal(t, []any{result.Stop, verdicts(report)}, []any{event.Completed, []string{"verified"}})
	rig.Contains(t, report.Text, "changed, as you allowed: `"+testsAt+"`")
}

func TestTheOldTestsRunInACopy(t *testing.T) {
	h := newAuto(t)
	h.Configure(auto, fmt.Sprintf("auto.check = %q", "cd "+h.Dir+" && sh test.sh"), fmt.Sprint("sandbox.enabled = ", workspace.Enforced().Writes))
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	h.sh("mkdir -p " + temporary + "/agentd-copy-crashed/copy && touch " + temporary + "/agentd-copy-crashed/lock")
	h.Write(".gitignore", "node_modules\nbuild\n")
	h.Write("node_modules/lib/index", "installed\n")
	h.Write("build/generated", "generated\n")
	h.Write(".env", "MODE=test\n")
	h.Write("test.sh", "set -e; cat node_modules/lib/index build/generated .env; git describe --always --dirty; echo old > build/made; echo old > made\n")
	h.gitInit()
	result, _ := h.fly(MakePlan("Edit"), Edit("test.sh", "echo old > build/made; echo old > made", "echo new > build/made"), Mark(1, "done"))
	rig.Equal(t, []any{result.Stop, h.Read("build/made"), h.Has("made")}, []any{event.Completed, "new\n", false})
	rig.Contains(t, last[event.ToolResult](h).Text, "also passes with these files as they were: test.sh")
	rig.Equal(t, len(last[event.Report](h).Refused), 0)
	left, _ := os.ReadDir(temporary)
	rig.Equal(t, len(left), 0)
}
