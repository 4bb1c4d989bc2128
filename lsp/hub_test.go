package lsp_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	. "agentd/internal/scripted"
	"agentd/lsp"
	"agentd/test/rig"
)

func TestEveryEditIsMadeOnceWhileEditorsComeAndGo(t *testing.T) {
	p := rig.NewProject(t)
	var (
		hub     lsp.Hub
		servers sync.WaitGroup
	)
	t.Cleanup(servers.Wait)
	attach := func() *rig.Editor {
		return p.NewEditor(func(conn io.ReadWriter) error {
			left := make(chan error, 1)
			servers.Go(func() { hub.Serve(t.Context(), conn, conn, lsp.Options{Env: p.Env}, func(err error) { left <- err }) })
			return <-left
		}, rig.EditorOptions{})
	}

	// Each reply waits for a turn of the editors', so the edits fall among their comings and goings.
	const edits = 20
	turns, want := make(chan struct{}, edits+1), ""
	var script []Reply
	for i := range edits {
		script = append(script, Edit("a.txt", "end", fmt.Sprintf("%d\nend", i)).After(func() { <-turns }))
		want += fmt.Sprintln(i)
	}
	p.Model.Play(append(script, Say("done").After(func() { <-turns }))...)
	defer close(turns)
	p.Write("a.txt", "end\n")
	e := attach()
	e.Execute("agentd.ask", "go")
	for i := range edits {
		e.Open("a.txt")
		turns <- struct{}{}
		for range i % 5 * 4 {
			e.Execute("agentd.status")
		}
		if i%2 == 0 {
			e.Quit()
		} else {
			e.Crash()
		}
		rig.Await(t, "the next step", func() bool { return len(p.Model.Requests()) == i+2 })
		e = attach()
	}
	rig.Worked(t, p.Results()...)
	rig.Equal(t, strings.TrimSuffix(p.Read("a.txt"), "end\n"), want)
}
