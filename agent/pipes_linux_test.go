package agent_test

import (
	"os"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// lastResult returns the event of the last run's last call.
func (h *harness) lastResult() (last event.ToolResult) {
	for _, e := range h.events {
		if result, ok := e.(event.ToolResult); ok {
			last = result
		}
	}
	return last
}

func TestAFailureBeforeAPipeIsReported(t *testing.T) {
	h := newAuto(t)
	h.Write("test.sh", "echo checking; exit 37\n")
	const note = "Before the pipe, `sh test.sh` failed with status 37.\nexit status 0"
	rig.Equal(t, h.one(Bash("sh test.sh 2>&1 | tail -5")), "checking\n"+note)
	rig.Equal(t, *h.lastResult().ExitCode, 0)
	rig.Equal(t, h.lastResult().PipedExitCode, 37)
	rig.Contains(t, h.complete(background("sh test.sh | cat").And(process("wait", "p1")))[1], note)

	rig.Equal(t, h.one(Bash("seq 999999 | head -1; grep x /dev/null | wc -l")), "1\n0\nexit status 0")
	h.Write("Makefile", "test:\n\t@seq 999999\n")
	rig.Equal(t, h.one(Bash("make test 2>&1 | head -1")), "1\nThe pipe closed before `make test` had ended, so whether it passes is not known.\nexit status 0")
	rig.Equal(t, h.lastResult().PipedExitCode, 0)
	h.Configure(`approval = "read-only"`)
	rig.Contains(t, h.one(Bash("cat nothing | wc -l")), "`cat nothing` failed with status 1")
}

func TestACheckFailsBeforeAPipe(t *testing.T) {
	for check, want := range map[string]event.Stop{
		"sh test.sh | tail -5":          event.Unverified,
		"sh test.sh | grep -q checking": event.Completed,
		"sh test.sh | tail || true":     event.Unverified,
	} {
		h := newAuto(t, `auto.check = "`+check+`"`)
		h.Write("test.sh", "echo checking; exit 37\n")
		result := h.run(agent.Request{Auto: true}, MakePlan("Do it"), Mark(1, "done"))
		rig.Equal(t, result.Stop, want)
	}
}

func bashIn(dir, command string) Reply { return Call("bash", "command", command, "workdir", dir) }

func TestACommandStartsInItsWorkdir(t *testing.T) {
	h := newAuto(t)
	h.Write("my api/main.py", "\n")
	h.link(h.Root, "out")
	results := h.complete(
		Call("bash", "command", "ls", "workdir", "my api", "background", true).And(process("wait", "p1")),
		bashIn("..", "ls"), bashIn("out", "ls"), bashIn("nowhere", "ls"), bashIn("my api/main.py", "ls"), bashIn("my api", "echo $PWD"))
	rig.Contains(t, results[0]+results[1], "main.py")
	for i, kind := range []string{"outside_workspace", "outside_workspace", "not_found", "invalid_args"} {
		rig.Failed(t, results[2+i], kind)
	}
	rig.Equal(t, results[6], h.Path("my api")+"\nexit status 0")
	rig.Equal(t, h.lastResult().Subject, "cd 'my api' && echo $PWD")
}

func TestACommandIsJudgedFromItsWorkdir(t *testing.T) {
	h := newHarness(t, edits, `permissions.protected = ["api/closed"]`)
	h.Write("api/closed", "\n")
	h.Write("api/.env", "TOKEN="+madeUp+"\n")
	results := h.complete(bashIn("api", "cat closed"), bashIn("api", "cat .env"))
	rig.Failed(t, results[0], "protected")
	rig.Failed(t, results[1], "denied")

	h.answers = []string{"Always Allow", "Deny"}
	results = h.complete(bashIn("api", "echo a > f"), bashIn("api", "echo a > f"), Bash("echo a > f"))
	rig.Worked(t, results[:2]...)
	rig.Contains(t, h.questions[0].Text, "in "+h.Path("api")+"?", "writes api/f")
	rig.Equal(t, h.Has("f"), false)
}

func TestTheSameCommandInOtherFoldersIsNoLoop(t *testing.T) {
	h := newAuto(t)
	var calls []Reply
	for dir := range strings.FieldsSeq("a b c d e f g") {
		rig.Must(t, os.Mkdir(h.Path(dir), 0o755))
		calls = append(calls, bashIn(dir, "ls $NOTHING"))
	}
	rig.Lacks(t, strings.Join(h.complete(calls...), "\n"), "progress_guard_warning")
}
