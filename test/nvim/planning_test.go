package nvim

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func askUser(question string, choices ...string) scripted.Reply {
	return scripted.Call("ask_user", "question", question, "choices", choices)
}

func TestPlanInThePanel(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		askUser("Which digits?", "Arabic digits, as they are used everywhere else in this file", "Roman ones"),
		askUser("Which line?", "The first", "The last"),
		scripted.MakePlan("Change the line: grep -q II notes"), scripted.Say("Here is a plan."),
		scripted.MakePlan("Change the line: grep -q II notes", "Look it over"), scripted.Say("Here is a better plan."),
		scripted.Edit("notes", "two", "II"), scripted.Mark(1, "done"),
		scripted.Mark(2, "done").After(e.signal("looked")), scripted.Say("It is changed."),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.Results()[0], "Roman ones")
	rig.Contains(t, e.request(2), "the one in the middle")
	rig.Contains(t, e.request(4), "and look it over")
	rig.Equal(t, e.Read("notes"), "one\nII\nthree\n")
}

// The user's next words must not change files.
func TestStoppedPlanning(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(askUser("Which digits?", "Arabic"), scripted.Edit("notes", "one", "1"), scripted.MakePlan("Spell them out"))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Read("notes"), notes)
}

func TestPlanByCommand(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		askUser("Which digits?", "Arabic", "Roman"),
		scripted.MakePlan("A first idea: grep -q 2 notes"), scripted.Say("Here is a plan."),
		scripted.Edit("notes", "one", "too early"),
		scripted.MakePlan("Change the line: grep -q II notes"), scripted.Say("Here is a better plan."),
		scripted.Edit("notes", "two", "II"), scripted.Mark(1, "done"),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(1), "whichever is shorter")
	rig.Equal(t, e.Read("notes"), "one\nII\nthree\n")
}
