package nvim

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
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
