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

// newHub returns a function that attaches an editor to one daemon.
func newHub(t *testing.T, p *rig.Project) (attach func() *rig.Editor) {
	var (
		hub     lsp.Hub
		servers sync.WaitGroup
	)
	t.Cleanup(servers.Wait)
	return func() *rig.Editor {
		return p.NewEditor(func(conn io.ReadWriter) error {
			left := make(chan error, 1)
			servers.Go(func() { hub.Serve(t.Context(), conn, conn, lsp.Options{Env: p.Env}, func(err error) { left <- err }) })
			return <-left
		}, rig.EditorOptions{})
	}
}

func TestEveryEditIsMadeOnceWhileEditorsComeAndGo(t *testing.T) {
	p := rig.NewProject(t)
	attach := newHub(t, p)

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

// leaveUnsaved closes an editor with typing and the agent's first edit unsaved, and has the run make a second on disk.
func leaveUnsaved(t *testing.T, p *rig.Project, e *rig.Editor, second Reply, rest ...Reply) *rig.Buffer {
	b := open(p, e, "a.txt", "typed?\n\n1\n\n2\n\n3\n")
	b.Type("typed?", "typed!")
	closed := make(chan struct{})
	p.Model.Play(append([]Reply{Edit("a.txt", "1", "one"), second.After(func() { <-closed })}, rest...)...)
	e.Execute("agentd.ask", "go")
	rig.Await(t, "the first edit", func() bool { return len(p.Model.Requests()) == 2 })
	e.Quit()
	close(closed)
	rig.Await(t, "the second edit", func() bool { return len(p.Model.Requests()) == 3 })
	return b
}

func TestARestoredBufferGetsTheEditsThatWereMadeOnDisk(t *testing.T) {
	p := rig.NewProject(t)
	attach := newHub(t, p)
	reopened := make(chan struct{})
	left := leaveUnsaved(t, p, attach(), Edit("a.txt", "one\n\n2", "One\n\ntwo"), Edit("a.txt", "3", "three").After(func() { <-reopened }))
	e := attach()
	b := e.OpenText(left.URI, left.Text())
	e.AwaitMessage("window/showMessage", "now has that change too")
	close(reopened)
	e.AwaitState(e.Execute("agentd.status").Session, "ended")
	rig.Equal(t, b.Text(), "typed!\n\nOne\n\ntwo\n\nthree\n")
	rig.Equal(t, pending(e), "a.txt:2-3:1 a.txt:4-5:2 a.txt:6-7:3")
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "restored a.txt in the editor, which has not saved it")
	rig.Equal(t, b.Text(), "typed!\n\n1\n\n2\n\n3\n")
}

func TestARestoredBufferThatCannotGetThemIsWarnedOf(t *testing.T) {
	p := rig.NewProject(t)
	left := leaveUnsaved(t, p, newHub(t, p)(), Edit("a.txt", "typed?", "the agent's"))
	e := newEditor(p, rig.EditorOptions{}) // the daemon may be long gone
	b := e.OpenText(left.URI, left.Text())
	e.AwaitMessage("window/showMessage", "Compare the two before you save")
	rig.Equal(t, b.Text(), left.Text())
}
