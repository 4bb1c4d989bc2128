package lsp_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAQuestionIsNotifiedOnceAndOnlyToAUserWhoIsAway(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	desktop := p.Desktop()
	e := newEditor(p, rig.EditorOptions{})
	focus := func(has bool) { e.Execute("agentd.focus", rig.Object{"focused": has}) }
	ask := func(command string) {
		p.Model.Play(Bash(command))
		e.Execute("agentd.ask", "go")
		e.AwaitMessage("window/showMessageRequest", command)
	}
	deny := func() {
		session := e.Execute("agentd.status").Session
		e.Execute("agentd.choose", "Deny")
		e.AwaitState(session, "ended")
	}

	focus(true)
	ask("touch watched")
	deny()

	ask("touch left")
	focus(false)
	desktop.Await("touch left")
	focus(true)
	focus(false)
	deny()

	p.Configure(rig.Asking, "notifications = false")
	ask("touch quiet")
	deny()

	p.Configure(rig.Asking)
	ask("touch away")
	all := desktop.Await("touch away")
	rig.Equal(t, len(all), 2)
	rig.Contains(t, all[1], "agentd is waiting for your answer")
	rig.Contains(t, execute(e, "agentd.focus"), "needs focused")
}

func TestTheDaemonNotifiesOfAQuestionThatHasNoEditor(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	desktop := p.Desktop()
	e := newHub(t, p)()
	e.Execute("agentd.focus", rig.Object{"focused": true})
	gone := make(chan struct{})
	p.Model.Play(Bash("touch open"), Bash("touch later").After(func() { <-gone }))
	e.Execute("agentd.ask", "one")
	e.AwaitMessage("window/showMessageRequest", "touch open")
	e.Execute("agentd.ask", "two")
	e.Quit()
	close(gone)
	desktop.Await("touch open")
	rig.Equal(t, len(desktop.Await("touch later")), 2)
}
