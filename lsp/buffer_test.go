package lsp_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/uri"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAnOpenDocumentIsReadAndEditedInItsBuffer(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	const saved = "🚀 saved\r\nx = '🎉'; size = 1\r\n"
	b := open(p, e, "a.txt", saved)
	b.Type("saved", "typed")
	results := e.Complete(Edit("a.txt", "size = 1", "size = 2\ny"), Read("a.txt"), Call("grep_files", "pattern", "typed"))
	rig.Equal(t, results[1:], []string{"1|🚀 typed\n2|x = '🎉'; size = 2\n3|y\n", "a.txt:1:🚀 typed\n"})
	rig.Equal(t, b.Text(), "🚀 typed\r\nx = '🎉'; size = 2\r\ny\r\n")
	rig.Equal(t, p.Read("a.txt"), saved)
}

func TestUnsavedTypingIsNeverDiscarded(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a.txt", "one\ntwo\n")
	b.Type("one", "mine")
	results := e.Complete(Write("a.txt", ""), Edit("a.txt", "two", "2"), Write("a.txt", ""), Read("a.txt"), Call("delete_file", "path", "a.txt"),
		Write("a.txt", "").After(func() { b.Type("mine", "more") }))
	for _, i := range []int{0, 2, 4, 5} {
		rig.Failed(t, results[i], "stale")
	}
	rig.Equal(t, b.Text(), "more\n2\n")
}

func TestAnUntouchedBufferYieldsToTheDisk(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	clean, dirty := open(p, e, "clean", "old\n"), open(p, e, "dirty", "old\n")
	dirty.Type("old", "typed")
	p.Write("clean", "newer\n")
	p.Write("dirty", "newer\n")
	rig.Equal(t, e.Complete(Read("clean"), Read("dirty")), []string{"1|newer\n", "1|typed\n"})

	clean.Type("old", "newer") // the editor reloads
	p.Write("clean", "newest\n")
	rig.Worked(t, e.Complete(Edit("clean", "newest", "edited"))...)
	rig.Equal(t, clean.Text()+p.Read("clean"), "edited\nnewest\n")
}

func TestANewFileThatIsOnlyInTheEditor(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := e.OpenText(string(uri.File(p.Path("new.txt"))), "\n")
	results := e.Complete(Write("new.txt", "needle\n"), Call("grep_files", "pattern", "needle"), Call("list_directory", "path", "."), Bash("ls"))
	rig.Equal(t, results[:3], []string{"Created new.txt", "new.txt:1:needle\n", "new.txt (unsaved)\n"})
	rig.Contains(t, results[3], "not the unsaved text in the editor, of: new.txt")
	rig.Equal(t, []any{b.Text(), p.Has("new.txt")}, []any{"needle\n", false})
}

func TestAnEditorThatRefuses(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Refuses: true})
	b := open(p, e, "a.txt", "old\n")
	rig.Contains(t, e.Complete(Edit("a.txt", "old", "new"))[0], "error: failed: ", "read-only")
	rig.Equal(t, b.Text()+p.Read("a.txt"), "old\nold\n")
}

// The user types at random moments: while the model thinks, while an edit is on its
// way, and without the server having heard of it yet. Whatever happens, the typing
// is all there, and an edit is there exactly if its result says so.
func TestTypingSurvivesAnyInterleaving(t *testing.T) {
	var rounds sync.WaitGroup
	for seed := range 36 {
		rounds.Go(func() { t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { interleave(t, seed) }) })
	}
	rounds.Wait()
}

func interleave(t *testing.T, seed int) {
	const lines = 8
	var (
		mu     sync.Mutex
		random = rand.New(rand.NewPCG(uint64(seed), 0))
		b      *rig.Buffer
		typed  [lines]string
	)
	// Each line has a place for the agent and one for the user, behind wide characters.
	render := func(agents [lines]string) (text string) {
		for i := range lines {
			text += fmt.Sprintf("é🚀 <%d%s> 🎉%s[%d]%s", i, agents[i], typed[i], i, []string{"\n", "\r\n"}[seed%4/3])
		}
		return text
	}
	maybeType := func(announced bool) {
		mu.Lock()
		defer mu.Unlock()
		if random.IntN(3) > 0 {
			return
		}
		i, keys := random.IntN(lines), []string{"x", "𝄞", "€€", " "}[random.IntN(4)]
		if typed[i] += keys; announced {
			b.Type(fmt.Sprintf("[%d]", i), fmt.Sprintf("%s[%d]", keys, i))
		} else {
			b.TypeQuietly(fmt.Sprintf("[%d]", i), fmt.Sprintf("%s[%d]", keys, i))
		}
	}
	p, e := start(t, rig.EditorOptions{
		Encoding: []string{"utf-8", "utf-16", "utf-32"}[seed%3], Lies: seed%2 == 0, OnEdit: func() { maybeType(seed%5 < 2) },
	})
	var agents [lines]string
	b = open(p, e, "a.txt", render(agents))

	// These edits insert, so one that was applied twice would show.
	script := []Reply{Read("a.txt")}
	for i := range lines {
		script = append(script, Edit("a.txt", fmt.Sprintf("<%d", i), fmt.Sprintf("<%d𝄞new", i)).After(func() { maybeType(i%2 == 0) }))
	}
	for i, result := range e.Complete(script...)[1:] {
		if !strings.HasPrefix(result, "error: stale: ") {
			rig.Worked(t, result)
			agents[i] = "𝄞new"
		}
	}
	rig.Equal(t, b.Text(), render(agents))
	rig.Contains(t, b.Text(), "new")
}

func TestUndoInTheEditor(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a.txt", "1\n2\n3\n")
	e.Complete(Edit("a.txt", "1", "one"), Write("b.txt", ""))
	e.Save(b)
	e.Complete(Edit("a.txt", "2", "two"))
	b.Type("3", "mine")
	e.Execute("agentd.undo")
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "removed b.txt")
	rig.Equal(t, b.Text()+p.Read("a.txt"), "1\n2\nmine\n"+"one\n2\n3\n")
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "nothing to undo")
}

func TestUndoKeepsASaveBetweenTwoCommands(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, `permissions.allow = ["sed"]`)
	b := open(p, e, "a", "top\n\n\nend\n")
	command := Bash("sed -i '1a made' a")
	e.Complete(command, command.After(func() {
		b.Type("end", "end\nsaved")
		e.Save(b)
	}), Edit("a", "top", "TOP"))
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "Undid")
	rig.Equal(t, []string{p.Read("a"), b.Text()}, []string{"top\n\n\nend\nsaved\n", "top\n\n\nend\nsaved\n"})
}

func TestTypingDuringASaveSurvives(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a", "one\ntwo\nthree\n")
	b.Type("one", "saved")
	p.Write("a", b.Text())
	b.Type("two", "typed")
	e.Notify("textDocument/didSave", rig.Object{"textDocument": rig.Object{"uri": b.URI}})
	e.Complete(Edit("a", "three", "3"))
	rig.Equal(t, b.Text(), "saved\ntyped\n3\n")
}
