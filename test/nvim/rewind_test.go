package nvim

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestGoingBack(t *testing.T) {
	e := newEditor(t)
	e.Write("other", "as it was\n")
	e.Model.Play(
		scripted.Edit("notes", "one", "1"), scripted.Say("Did the first."),
		scripted.Edit("notes", "three", "3"), scripted.Bash("echo by a command > other; echo new > made"), scripted.Say("Did the second."),
		scripted.Say("Did it otherwise."),
	)
	e.play(e.Write("notes", notes), "other")
	rig.Contains(t, e.request(5), "Did the first.", "change the last, but gently")
	rig.Lacks(t, e.request(5), "Did the second.")
	rig.Equal(t, e.Read("other"), "as it was\n")
	rig.Equal(t, e.Has("made"), false)
}

func TestGoingBackByCommand(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(
		scripted.Edit("notes", "one", "1"), scripted.Say("Did the first."),
		scripted.Edit("notes", "three", "3"), scripted.Say("Did the second."),
		scripted.Say("Went another way."),
	)
	rig.Must(t, e.Command("run", "change the first").Run())
	rig.Must(t, e.Command("run", "--resume", "last", "change the last").Run())
	e.play("notes")
	rig.Contains(t, e.request(4), "Did the first.")
	rig.Lacks(t, e.request(4), "Did the second.")
}
