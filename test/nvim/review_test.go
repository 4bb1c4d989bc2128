package nvim

import (
	"fmt"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

const letters = "a\nb\nc\nd\ne\nf\ng\n"

func TestReview(t *testing.T) {
	e := newEditor(t)
	e.Write("my dir/é b.txt", notes)
	e.Model.Play(
		scripted.Edit("letters", "a", "A").And(
			scripted.Edit("letters", "c\n", "c\nnew\n"), scripted.Edit("letters", "g\n", ""), scripted.Edit("my dir/é b.txt", "two", "2"),
		),
		scripted.Say("first"), scripted.Say("second"),
	)
	e.play(e.Write("letters", letters))
	rig.Contains(t, e.request(2), "reverted this", "+new")
	rig.Equal(t, e.Read("letters"), "A\nb\nc\nd\nmine\ne\nf\ng\n")
	rig.Equal(t, e.Read("my dir/é b.txt"), notes)
}

func TestReviewOfTerminalRun(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	rig.Must(t, e.Command("run", "go").Run())
	e.play("notes")
	rig.Equal(t, e.Read("notes"), notes)
}

func TestReviewOfWholeFiles(t *testing.T) {
	e := newEditor(t)
	e.Write("doomed", "one\r\ntwo\r\n")
	e.Model.Play(scripted.Read("doomed"), scripted.Call("delete_file", "path", "doomed").And(scripted.Write("made", notes)))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Has("made"), false)
	rig.Equal(t, e.Read("doomed"), "one\r\ntwo\r\n")
}

func TestDiffView(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("letters", "a", "A").And(scripted.Edit("letters", "d", "D"), scripted.Edit("letters", "g", "G")))
	e.play(e.Write("letters", letters))
	rig.Equal(t, e.Read("letters"), "A\nb\nc\nd\ne\nf\nG\n")
}

func TestRenamedAndClosed(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		scripted.Edit("notes", "one", "1"), scripted.Edit("notes", "two", "2").After(e.signal("renamed")),
		scripted.Edit("moved", "two", "2"), scripted.Edit("moved", "three", "3").After(e.signal("closed")),
	)
	e.play(e.Write("notes", notes))
	rig.Failed(t, e.Results()[1], "not_found")
	rig.Worked(t, e.Results()[2:]...)
	rig.Equal(t, e.Read("moved"), "mine\n1\n2\n3\n")
}

func TestRefusedEdit(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.Results()[0], "error: ", "not modifiable")
	rig.Equal(t, e.Read("notes"), notes)
}

func TestTwoRuns(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("letters", "a", "A").After(e.signal("both")), scripted.Edit("letters", "g", "G").After(e.signal("both")))
	e.play(e.Write("letters", letters))
	rig.Equal(t, e.Read("letters"), letters)
}

func TestOutsideWorkspace(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("../elsewhere/notes", "two", "2"))
	e.play(e.Write("../elsewhere/notes", notes))
	rig.Failed(t, e.Results()[0], "outside_workspace")
	rig.Equal(t, e.Read("../elsewhere/notes"), notes)
}

func TestRevertOfManyFiles(t *testing.T) {
	const files = 1200
	e := newEditor(t)
	e.Configure(`permissions.allow = ["sed"]`)
	for i := range files {
		e.Write(fmt.Sprint("s/", i), "old\n")
	}
	e.Model.Play(scripted.Bash("sed -i s/old/new/ s/*"), scripted.Say("Renewed."))
	e.play("s/999") // the last in order
	for i := range files {
		rig.Equal(t, e.Read(fmt.Sprint("s/", i)), "old\n")
	}
}

func TestUndoOfAProcessThatStillRuns(t *testing.T) {
	rig.Require(t, workspace.Enforced().Traced, "a command's writes cannot be watched here")
	e := newEditor(t)
	appended := func() { rig.Await(t, "the process", func() bool { return e.Read("letters") != letters }) }
	e.Model.Play(
		scripted.Call("bash", "command", "echo made >> letters; sleep 600", "background", true),
		scripted.Edit("letters", "b", "B").After(appended), scripted.Say("Started."),
	)
	e.play(e.Write("letters", letters))
	rig.Equal(t, e.Read("letters"), letters)
}

func TestACommitWithoutSaving(t *testing.T) {
	rig.Need(t, "git")
	rig.Require(t, workspace.Enforced().Namespaces, "commands cannot be shown buffers here")
	e := newEditor(t)
	e.Model.Play(
		scripted.MakePlan("Commit"), scripted.Edit("letters", "g", "G"),
		scripted.Bash("git init -q && git add -A && git -c user.name=a -c user.email=a@example.org commit -qm fix && git show HEAD:letters"),
		scripted.Mark(1, "done"), scripted.Say("Committed."),
	)
	e.play(e.Write("letters", letters))
	rig.Contains(t, e.Results()[2], "a\nb\nc\nd\ne\nf\nG\nexit status 0")
	rig.Lacks(t, e.Results()[2], "mine")
}

func TestARewindOverTyping(t *testing.T) {
	e := newEditor(t)
	var script []scripted.Reply
	for i := range 13 { // no two calls are alike, so none is blocked
		script = append(script, scripted.Write(strings.Repeat("./", i)+"flag", []string{"right\n", "left\n"}[i%2]))
	}
	e.Model.Play(script...)
	e.play(e.Write("flag", "left\n"))
	rig.Contains(t, e.request(len(e.Model.Requests())-1), "flag was not rewound")
}
