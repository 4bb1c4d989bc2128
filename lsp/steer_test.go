package lsp_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAMessageLeavesTheQuestionOpenAndComesBeforeLaterCalls(t *testing.T) {
	p, e := start(t, rig.EditorOptions{View: true}, rig.Asking)
	p.Model.Play(Bash("touch first").And(Write("second", ""), Call("no_such_tool")))
	id := e.Execute("agentd.ask", "go").Session
	e.AwaitMessage("agentd/view", `"state":"waiting"`)
	e.Execute("agentd.send", rig.Object{"session": id, "prompt": "only the first"})
	e.AwaitState(id, "waiting")
	e.Execute("agentd.choose", "Allow")
	e.AwaitState(id, "ended")
	rig.Equal(t, []bool{p.Has("first"), p.Has("second")}, []bool{true, false})
	rig.Worked(t, p.Results()...)
	rig.Contains(t, p.Results()[1], "not run, because the user has sent a message")
	rig.Contains(t, lastRequest(p, "user"), "only the first")
	rig.Contains(t, e.AwaitMessage("agentd/view", "not run: your message comes first"), `"state":"skipped"`, `"tone":"faint"`)
}

func TestTheGuardDoesNotCountCallsThatGaveWayToAMessage(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	same := Read("missing")
	loop := same.And(same, same, same, same, same, same, same)
	results := e.Complete(loop.After(func() { e.Execute("agentd.steer", "wait") }))
	rig.Equal(t, len(results), 8)
	rig.Worked(t, results...)
	rig.Lacks(t, lastRequest(p, ""), "progress_guard_warning: ")
}

func TestQuickMessagesToOneSessionAreAllRead(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	other := newEditor(p, rig.EditorOptions{})
	id := e.Execute("agentd.send", "begin").Session
	var sending sync.WaitGroup
	var sent []string
	for i, editor := range []*rig.Editor{e, e, other} {
		for n := range 8 {
			sent = append(sent, fmt.Sprintf("message %d-%d.", i, n))
		}
		sending.Go(func() {
			for n := range 8 {
				command := []string{"agentd.send", "agentd.resume"}[n%2]
				editor.Execute(command, rig.Object{"session": id, "prompt": fmt.Sprintf("message %d-%d.", i, n)})
			}
		})
	}
	sending.Wait()
	rig.Await(t, "the first request", func() bool { return len(p.Model.Requests()) > 0 })
	rig.Await(t, "every message", func() bool { return strings.Count(lastRequest(p, "user"), "message ") >= len(sent) })
	rig.Contains(t, lastRequest(p, "user"), sent...)
	rig.Equal(t, strings.Count(lastRequest(p, "user"), "message "), len(sent))
}

func TestTwoQuickResumesStartOneRun(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, rig.Asking)
	p.Model.Play(Bash("touch a"), Bash("touch b"))
	id := e.Execute("agentd.ask", "go").Session
	e.AwaitState(id, "waiting")
	e.Execute("agentd.stop") // and the resumes do not wait for its end
	var resuming sync.WaitGroup
	for range 2 {
		resuming.Go(func() { rig.Equal(t, e.Execute("agentd.resume").Session, id) })
	}
	resuming.Wait()
	e.AwaitMessage("window/showMessageRequest", "touch b")
	rig.Equal(t, newEditor(p, rig.EditorOptions{}).Execute("agentd.resume").Session, id)
	rig.Equal(t, len(p.Model.Requests()), 2)
}

func TestAStaleOfferToResumeStartsNothing(t *testing.T) {
	for _, resumed := range []string{"here", "elsewhere", "and still running"} {
		p, first := start(t, rig.EditorOptions{}, rig.Asking)
		p.Model.Play(Bash("touch made"))
		id := first.Execute("agentd.ask", "the long task").Session
		first.AwaitState(id, "waiting")
		first.Quit()

		picked := make(chan struct{})
		offered := newEditor(p, rig.EditorOptions{Answer: "Resume", OnQuestion: func() { <-picked }})
		offered.AwaitMessage("window/showMessageRequest", "Resume it?")
		resumer, state := offered, "ended"
		if resumed != "here" {
			resumer = newEditor(p, rig.EditorOptions{})
		}
		if resumed == "and still running" {
			p.Model.Play(Bash("touch made"))
			state = "waiting"
		}
		resumer.Execute("agentd.resume")
		resumer.AwaitState(id, state)
		close(picked)
		offered.AwaitMessage("window/showMessage", "nothing was started")
		rig.Equal(t, len(p.Model.Requests()), 2)
	}
}
