package lsp_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/config"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

// pending returns each hunk as "file:start-end:removed".
func pending(e *rig.Editor, arguments ...any) string {
	var review struct {
		Files []struct {
			URI   string
			Hunks []struct {
				Range   rig.Range
				Removed string
			}
		}
	}
	e.Call("workspace/executeCommand", rig.Command{Command: "agentd.review", Arguments: arguments}, &review)
	var all []string
	for _, f := range review.Files {
		for _, h := range f.Hunks {
			all = append(all, fmt.Sprintf("%s:%d-%d:%s", f.URI[strings.LastIndex(f.URI, "/")+1:], h.Range.Start.Line, h.Range.End.Line, strings.TrimSpace(h.Removed)))
		}
	}
	return strings.Join(all, " ")
}

func TestHunksAreKeptAndRevertedWithNoPlugin(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a", "one\r\ntwo\r\nthree\r\nfour\r\nfive")
	e := newEditor(p, rig.EditorOptions{})
	b := e.Open("a")
	b.Type("two", "two, mine")
	e.Complete(Edit("a", "one", "ONE"), Edit("a", "three", "THREE"), Edit("a", "five", "FIVE"))
	b.Type("ONE", "typed\r\nONE")
	rig.Equal(t, pending(e), "a:1-2:one a:3-4:three a:5-6:five")
	e.AwaitMessage("window/showDocument", `"line":1`)
	rig.Lacks(t, fmt.Sprint(e.Actions(b, b.RangeOf("mine")), e.Actions(b, b.RangeOf("typed"))), "Change")
	var lenses []struct{ Command struct{ Title string } }
	e.Call("textDocument/codeLens", rig.Object{"textDocument": rig.Object{"uri": b.URI}}, &lenses)
	rig.Equal(t, fmt.Sprint(lenses), "["+strings.TrimSpace(strings.Repeat("{{Keep Change}} {{Revert Change}} ", 3))+"]")

	revert := e.Actions(b, b.RangeOf("FIVE"))["Revert Change"]
	e.Pick(e.Actions(b, b.RangeOf("ONE"))["Keep Change"])
	b.Type("typed", "typed\r\nmore")
	e.Pick(revert)
	rig.Await(t, "the revert", func() bool { return p.Rows("inbox") == 1 })
	rig.Equal(t, b.Text(), "typed\r\nmore\r\nONE\r\ntwo, mine\r\nTHREE\r\nfour\r\nfive")
	rig.Equal(t, pending(e), "a:4-5:three")
	rig.Contains(t, fmt.Sprint(e.Try("workspace/executeCommand", revert, nil)), "no longer there")

	e.AwaitState(e.Execute("agentd.resume", "go on").Session, "ended")
	requests := p.Model.Requests()
	rig.Contains(t, strings.Join(requests[len(requests)-1].Texts("user"), ""), "reverted", "-five", "+FIVE")

	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "Undid")
	rig.Equal(t, []string{b.Text(), pending(e)}, []string{"typed\r\nmore\r\none\r\ntwo, mine\r\nthree\r\nfour\r\nfive", ""})
}

func TestEverythingIsReverted(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`permissions.allow = ["sed"]`)
	p.Write("by command", "old\n")
	rig.Must(t, os.Chmod(p.Write("gone", "#!/bin/sh\r\n"), 0o755))
	p.Write("latin", "caf\xe9\nold\n")
	e := newEditor(p, rig.EditorOptions{Plugin: true})
	e.Complete(Write("new", "text\n"), Call("delete_file", "path", "gone"), Edit("latin", "old", "new"), Bash("sed -i s/old/new/ 'by command'"))
	rig.Equal(t, pending(e), "by%20command:0-1:old gone:0-0:#!/bin/sh latin:1-2:old new:0-1:")
	rig.Contains(t, e.AwaitMessage("agentd/review", "latin"), `"version":null`, `"removed":"old\n"`)

	b := e.Open("new")
	rig.Equal(t, slices.Sorted(maps.Keys(e.Actions(b, rig.Range{})))[2:6], []string{"Keep All Changes", "Keep Change", "Revert All Changes", "Revert Change"})
	b.Type("text\n", "text\nmine\n")
	rig.Equal(t, e.Execute("agentd.original", rig.Object{"uri": b.URI}).Text, "mine\n")
	e.Execute("agentd.revert")
	rig.Await(t, "the reverts", func() bool { return p.Rows("inbox") == 1 })
	rig.Equal(t, []string{p.Read("by command"), p.Read("gone"), p.Read("latin"), b.Text(), pending(e)}, []string{"old\n", "#!/bin/sh\r\n", "caf\xe9\nold\n", "mine\n", ""})
	info, err := os.Stat(p.Path("gone"))
	rig.Must(t, err)
	rig.Equal(t, info.Mode().Perm(), 0o755)
	e.AwaitMessage("agentd/review", `"hunks":[]`)
}

func TestATerminalsSessionCanBeReviewedOnce(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a", "1\n2\n3\n")
	p.Model.Play(Edit("a", "1", "one"), Write("b", "first\n"), Edit("b", "first", "second"), Write("c", "new\n"))
	withoutEditor(t, p, func(a *agent.Agent) {
		run, err := a.Start(t.Context(), agent.Request{Prompt: "go"})
		rig.Must(t, err)
		<-run.Done()
	})
	p.Write("a", "one\n2\nmine\n")

	e := newEditor(p, rig.EditorOptions{Plugin: true})
	rig.Equal(t, pending(e), "")
	rig.Equal(t, pending(e, rig.Object{"session": "last"}), "a:0-1:1 b:0-1: c:0-1:")
	e.Execute("agentd.revert", rig.Object{"uri": "file://" + p.Path("c")})
	rig.Await(t, "the file to go", func() bool { return !p.Has("c") })
	e.Execute("agentd.keep")
	e.Quit()
	rig.Equal(t, pending(newEditor(p, rig.EditorOptions{Plugin: true}), rig.Object{"session": "last"}), "")
}

func withoutEditor(t *testing.T, p *rig.Project, use func(*agent.Agent)) {
	ws := workspace.New(nil)
	defer ws.Close()
	rig.Must(t, ws.AddFolder(p.Dir))
	a := agent.New(agent.Options{Workspace: ws, Settings: config.Sources{Env: p.Env}})
	defer a.Close()
	use(a)
}

func TestAnUndoInATerminalLeavesTheTurnBeforeUnderReview(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true})
	p.Write("a", "0\n")
	e.Complete(Edit("a", "0", "1"))
	e.Complete(Edit("a", "1", "2"))
	withoutEditor(t, p, func(a *agent.Agent) {
		_, err := a.Undo(t.Context(), "")
		rig.Must(t, err)
	})
	rig.Equal(t, p.Read("a")+pending(e), "1\n"+"a:0-1:0")
}

func TestARevertSaysWhatItLeaves(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, `permissions.allow = ["chmod", "mv"]`)
	b := open(p, e, "a", "end\n")
	p.Write("run.sh", "old\n")
	p.Write("pkg/__init__.py", "")
	e.Complete(Edit("a", "end", "if x:\n  y\nend"), Edit("run.sh", "old", "new"), Bash("chmod +x run.sh"), Bash("mv pkg lib"))
	b.Type("if x", "if mine")
	e.Execute("agentd.revert")
	e.AwaitMessage("window/showMessage", "check what is left in a")
	e.AwaitMessage("window/showMessage", "Undo takes it back: run.sh")
	rig.Equal(t, []any{b.Text(), p.Has("pkg/__init__.py"), p.Has("lib/__init__.py")}, []any{"if mine:\nend\n", true, false})
}

func TestAReviewIsThereAfterARestartAndInASecondWindow(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a", "\ufeff1\r\n2\r\n3\r\n")
	first := newEditor(p, rig.EditorOptions{Plugin: true})
	first.Complete(Edit("a", "1", "one"), Edit("a", "3", "three"))
	second := newEditor(p, rig.EditorOptions{Plugin: true})
	second.AwaitMessage("agentd/review", `"removed":"3\n"`)
	first.Execute("agentd.keep", rig.Object{"uri": "file://" + p.Path("a"), "range": rig.Range{}})
	first.Crash()

	rig.Equal(t, pending(newEditor(p, rig.EditorOptions{}), rig.Object{"session": "last"}), "a:2-3:3")
	second.Execute("agentd.revert")
	rig.Await(t, "the revert", func() bool { return p.Rows("inbox") == 1 })
	rig.Equal(t, []any{p.Read("a"), p.Rows("reviews")}, []any{"\ufeffone\r\n2\r\n3\r\n", 0})
}

func TestTheMarksOfUnsavedEditsComeBackWithTheBuffer(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a", "1\n2\n3\n")
	e.Complete(Edit("a", "1", "one"))
	b.Type("3", "mine")
	e.Quit()
	e = newEditor(p, rig.EditorOptions{Plugin: true})
	rig.Equal(t, pending(e), "")
	e.OpenText(b.URI, b.Text())
	rig.Equal(t, pending(e), "a:0-1:1")
}

func TestRevertAllRevertsManyFilesAndNamesWhatStays(t *testing.T) {
	const files = 1200
	p, e := start(t, rig.EditorOptions{}, `permissions.allow = ["sed"]`)
	for i := range files {
		p.Write(fmt.Sprint("s/", i), fmt.Sprintln("old", i))
	}
	p.Write("s/image", "\x00old\n")
	e.Complete(Bash("sed -i s/old/new/ s/*"), Write("empty", ""))
	e.Execute("agentd.revert")
	e.AwaitMessage("window/showMessage", "Undo takes it back: s/image")
	rig.Equal(t, p.Has("empty"), false)
	for i := range files {
		rig.Equal(t, p.Read(fmt.Sprint("s/", i)), fmt.Sprintln("old", i))
	}
	e.AwaitState(e.Execute("agentd.resume", "go on").Session, "ended")
	rig.Equal(t, len(lastRequest(p, "user")) < 10_000, true)
}

func TestARevertThatTheEditorRefusesLosesNothing(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a", "old\n")
	e := newEditor(p, rig.EditorOptions{Refuses: true})
	e.Complete(Edit("a", "old", "new"))
	e.Open("a")
	e.Execute("agentd.revert")
	e.AwaitMessage("window/showMessage", "was not reverted: the editor refused")
	rig.Equal(t, []string{p.Read("a"), pending(e)}, []string{"new\n", "a:0-1:old"})
}

func TestARevertBringsBackTheVeryBytes(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`permissions.allow = ["cp"]`)
	files := map[string]string{"ending": "b\n", "latin": "caf\xe9\n", "wide": "\xff\xfea\x00\r\x00\n\x00"}
	for name, content := range files {
		p.Write(name, content)
	}
	e := newEditor(p, rig.EditorOptions{})
	e.Complete(Write("ending", "x"), Write("latin", "plain"), Bash("cp ending wide"), Write("new", "1\n"), Edit("new", "1", "2"))
	e.Execute("agentd.revert")
	rig.Await(t, "the reverts", func() bool { return p.Rows("inbox") == 1 })
	for name, content := range files {
		rig.Equal(t, p.Read(name), content)
	}
	e.Execute("agentd.undo")
	rig.Lacks(t, e.AwaitMessage("window/showMessage", "Undid"), "conflict")
}

func TestARevertDoesNotRemoveTheOnlyCopy(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("packed", "\x00binary")
	e := newEditor(p, rig.EditorOptions{})
	e.Complete(Write("unpacked", "text\n"), Call("delete_file", "path", "packed"))
	e.Execute("agentd.revert")
	e.AwaitMessage("window/showMessage", "take it back with undo")
	rig.Equal(t, p.Read("unpacked"), "text\n")
}

func TestADiscardedHunkDoesNotReturnOnTheUsersLines(t *testing.T) {
	const block = "if err != nil {\n\t%s()\n}\n"
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a", "start\nend\n")
	e.Complete(Edit("a", "end", fmt.Sprintf(block, "agent")+"end"))
	b.Type(fmt.Sprintf(block, "agent"), "")
	rig.Equal(t, pending(e), "")
	b.Type("end", fmt.Sprintf(block, "mine")+"end")
	rig.Equal(t, pending(e), "")
}

// duringEdit returns an editor, and a channel for what is to happen while its next edit is on its way.
func duringEdit(t *testing.T) (*rig.Project, *rig.Editor, chan<- func()) {
	next := make(chan func(), 1)
	p, e := start(t, rig.EditorOptions{OnEdit: func() {
		if len(next) > 0 {
			(<-next)()
		}
	}})
	return p, e, next
}

func TestAKeepDuringARevertHolds(t *testing.T) {
	p, e, next := duringEdit(t)
	b := open(p, e, "a", "a\nb\nc\n")
	e.Complete(Edit("a", "a", "A"), Edit("a", "c", "C"))
	keep := e.Actions(b, b.RangeOf("A"))["Keep Change"]
	next <- func() { e.Pick(keep) }
	e.Pick(e.Actions(b, b.RangeOf("C"))["Revert Change"])
	rig.Await(t, "the revert", func() bool { return p.Rows("inbox") == 1 })
	rig.Equal(t, []string{pending(e), b.Text()}, []string{"", "A\nb\nc\n"})
}

func TestAnEditThatIsOnItsWayAtAStopCanBeReviewed(t *testing.T) {
	p, e, next := duringEdit(t)
	open(p, e, "a", "old\n")
	next <- func() { e.Execute("agentd.stop") }
	p.Model.Play(Edit("a", "old", "new"))
	rig.Equal(t, e.AwaitState(e.Execute("agentd.ask", "go").Session, "ended").Stop, "cancelled")
	rig.Equal(t, pending(e), "a:0-1:old")
}
