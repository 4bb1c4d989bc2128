package agent_test

import (
	"io"
	"os"
	"testing"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func background(command string) Reply { return Call("bash", "command", command, "background", true) }

func process(action, id string) Reply { return Call("process", "action", action, "id", id) }

func TestABackgroundProcess(t *testing.T) {
	h := newAuto(t)
	h.sh("mkfifo go")
	results := h.complete(
		background("echo up; read line < go; seq 100000; exit 3"), process("status", "p1"), Call("process", "action", "wait", "id", "p1", "timeout", 0.01),
		Bash("echo > go").And(process("wait", "p1")), process("output", "p1"),
		background("sleep 600 &"), process("kill", "p2"), background("nonesuch").And(process("wait", "p3")), process("kill", "p4"), process("look", "p1"))
	rig.Contains(t, results[0]+results[2], "up\n", "p1 (", "is running")
	rig.Contains(t, results[1], "is running")
	rig.Contains(t, results[4], "1\n2\n", "bytes of output were cut", "100000\n", "exit status 3")
	rig.Lacks(t, results[5], "100000\n")
	rig.Contains(t, results[6], "p2 (`sleep 600 &`) is running")
	rig.Contains(t, results[7], "was killed")
	rig.Contains(t, results[8]+results[9], "command not found", "exit status 127")
	rig.Failed(t, results[10], "not_found")
	rig.Failed(t, results[11], "invalid_args")
	rig.Lacks(t, h.lastRequest("user"), "process p2")
}

func TestAnExitThatArrivesWithTheFinalAnswerIsRead(t *testing.T) {
	h := newAuto(t)
	h.sh("mkfifo go")
	result := h.run(agent.Request{}, background("read line < go; echo made > made; exit 1"), Say("Done.").After(func() {
		h.sh("echo > go")
		rig.Await(t, "the mail", func() bool { return h.Rows("inbox WHERE kind = 'notice'") == 1 })
	}), Say("It failed."))
	rig.Equal(t, result.Text, "It failed.")
	rig.Contains(t, h.lastRequest("user"), "background process p1", "exit status 1")
	rig.Contains(t, h.undo(), "removed made")
}

func TestAServerOutlivesATurnAndEndsWithTheSession(t *testing.T) {
	h := newAuto(t)
	h.sh("mkfifo held")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		held, _ := os.Open(h.Path("held"))
		defer held.Close()
		_, _ = io.ReadAll(held) // it ends when the last process that holds it does
	}()
	h.Model.Play(background("exec 3> held; setsid sleep 600 & sleep 600"), Say("Started."), process("status", "p1"))
	h.with(func(a *agent.Agent) {
		for _, session := range []string{"", "last"} {
			run, err := a.Start(t.Context(), agent.Request{Prompt: "go", Session: session})
			rig.Must(t, err)
			for range run.Events() {
			}
		}
	})
	rig.Contains(t, h.Results()[1], "is running")
	<-ended

	h.run(agent.Request{Session: "last"}, process("output", "p1"), background("true"))
	rig.Contains(t, h.Results()[2], "ended with an earlier run")
	rig.Contains(t, h.Results()[3], "p2")
}

func TestTheReportHasWhatAProcessChanged(t *testing.T) {
	_, report := newAuto(t).fly(MakePlan("Make"), background("touch made").And(process("wait", "p1")), Mark(1, "done"))
	rig.Equal(t, report.Files, []string{"made"})
}
