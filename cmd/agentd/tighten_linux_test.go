package main

import (
	"io"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAStricterModeOutlivesAKillAndIsShown(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Model.Play(silence, Write("a", ""))
	server := p.Command("lsp")
	started := make(chan struct{})
	e := p.NewEditor(func(conn io.ReadWriter) error {
		server.Stdout = conn
		return rig.Converse(server, conn, func() { close(started) })
	}, rig.EditorOptions{})
	<-started
	e.Execute("agentd.ask", "go")
	rig.Await(t, "the request", func() bool { return len(p.Model.Requests()) == 1 })
	e.Execute("agentd.configure", rig.Object{"approval": "read-only"})
	rig.Must(t, server.Process.Kill())
	e.Crash()

	rig.Contains(t, agentd(p, "show").stdout, `Approval is "read-only" from here on.`)
	rig.Equal(t, agentd(p, "run", "--resume", "last").status, 0)
	rig.Failed(t, p.Results()[0], "denied")
}
