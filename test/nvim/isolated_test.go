package nvim

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// heldUntil tells the scenario that the model has been asked, and then waits for its signal.
// Two runs share one script, so that is what keeps their requests in order.
func (e *editor) heldUntil(name string) func() {
	return func() {
		_ = os.WriteFile(e.Path("../held-for-"+name), nil, 0o600) // else the scenario gives up waiting
		e.signal(name)()
	}
}

func TestTwoRunsInCopies(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Write("more", "alpha\n")
	e.Model.Play(
		scripted.Edit("notes", "three", "3").After(e.heldUntil("typed")),
		scripted.Edit("more", "alpha", "beta"), scripted.Bash("touch made"),
		scripted.Say("First done."),
		scripted.Say("Second done."),
	)
	e.play(e.Write("notes", notes))
	for index := range e.Model.Requests() {
		rig.Lacks(t, e.request(index), "a draft")
	}
	rig.Equal(t, e.Read("more"), "alpha\n")
	rig.Equal(t, e.Has("made"), false)
}

func TestAConflictIsResolvedWithTheAgent(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		scripted.Edit("notes", "two", "2"), scripted.Say("It is a digit."),
		scripted.Read("notes"), scripted.Write("notes", "one\n2, or zwei\nthree\n"), scripted.Say("It is settled."),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.Results()[1], "<<<<<<<", "zwei")
	rig.Equal(t, e.Read("notes"), "one\n2, or zwei\nthree\n")
}

func TestACopyByCommands(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(
		scripted.Edit("notes", "one", "1"), scripted.Say("First done."),
		scripted.Edit("notes", "two", "2"), scripted.Say("Second done."),
	)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.Read("notes"), "one\n<<<<<<<", "zwei\n", "2\n")
}

func TestTheIsolationSwitchIsKept(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.play(e.Write("notes", notes))
	e.Env = append(e.Env, "SECOND=1")
	e.play("notes")
	rig.Worked(t, e.Results()...)
	rig.Equal(t, e.Read("notes"), notes)
}

// All of it is typed before the first run has begun.
func TestARunThatBeginsLateTakesNoDraft(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Say("First done.").After(e.heldUntil("sent")), scripted.Say("Second done."))
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(1), "the second task")
	rig.Lacks(t, e.request(1), "the first task")
}

func TestARefusedMessageGoesBackToItsConversation(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Say("Done.").After(e.heldUntil("sent")))
	e.play(e.Write("notes", notes))
	rig.Equal(t, len(e.Model.Requests()), 1)
}

func TestApplyToABranch(t *testing.T) {
	e := newEditor(t)
	git := func(args string) string {
		cmd := exec.CommandContext(t.Context(), rig.Need(t, "git"), strings.Fields(args)...)
		cmd.Dir = e.Dir
		cmd.Env = e.Env
		output, err := cmd.Output()
		rig.Must(t, err)
		return string(output)
	}
	e.Write("notes", notes)
	for _, args := range []string{"init", "config user.name test", "config user.email test@example.invalid", "add .", "commit -m notes"} {
		git(args)
	}
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.play("notes")
	rig.Equal(t, git("show digits:notes"), "one\n2\nthree\n")
	rig.Equal(t, e.Read("notes"), notes)
}

func TestThePanelTurnsToTheWinner(t *testing.T) {
	e := newEditor(t)
	e.Configure(`auto.check = "grep -q 2 notes"`, "auto.turns = 1")
	e.Model.Play(
		scripted.Edit("notes", "two", "II").After(e.heldUntil("seen")), scripted.Say("I cannot."), scripted.Say("That is all."),
		scripted.MakePlan("Use a digit"), scripted.Edit("notes", "two", "2"), scripted.Mark(1, "done"),
	)
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Read("notes"), "one\n2\nthree\n")
}
