package terminal

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestCommandsCostNothing(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Say("Nine."))
	screen := converse(t, p)
	say(screen, "/help", "/rewind", "Ctrl+G")
	say(screen, "/hlep", "Did you mean /help?")
	say(screen, "/model large", "\n  large · ")
	screen.Type("/eff")
	screen.See("› /effort")
	screen.Press("Enter", "Enter")
	screen.See("Type to filter")
	say(screen, "hi", "\n  large (high) · ")
	rig.Equal(t, len(p.Model.Requests()), 0)

	say(screen, "add", "Nine.", "% of context")
	events, err := p.Command("show", "--json").Output()
	rig.Must(t, err)
	rig.Contains(t, string(events), `"model":"large","effort":"high"`)
	screen.Type("/exit\r")
	screen.See("To go on later: agentd --resume", "ended with 0")
}

func TestACustomCommandWinsOverABuiltInOne(t *testing.T) {
	p := rig.NewProject(t)
	p.Write(".agentd/commands/model.md", "Draw the data model of $ARGUMENTS")
	p.Model.Play(Say("Drawn."))
	say(converse(t, p), "/model orders", "Drawn.")
	rig.Contains(t, lastMessage(p), "Draw the data model of orders")
}

func TestContinueAndResumeShowASessionAndWait(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Say("High at six."), Say("Westerly."), Say("Low at noon."))
	rig.Must(t, p.Command("run", "the tide?").Run())
	rig.Must(t, p.Command("run", "the wind?").Run())
	screen := converse(t, p, "--continue")
	screen.See("> the wind?", "Westerly.", idle)
	screen.Type("/resume\r")
	screen.See("Type to filter")
	say(screen, "tide", "High at six.")
	rig.Equal(t, len(p.Model.Requests()), 2)
	say(screen, "and then?", "Low at noon.")
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"the tide?", "and then?"})
	once(t, screen.Scrollback(), "High at six.")

	say(screen, "/new", "New conversation")
	screen.Type("afresh\r")
	rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == 4 })
	rig.Equal(t, p.LastRequest().Texts("user"), []string{"afresh"})
}

func TestFollowingAndSteeringTheRunOfAnotherProcess(t *testing.T) {
	p := rig.NewProject(t)
	steered := make(chan struct{})
	p.Model.Play(Say("Spaces.").After(func() { <-steered }), Say("Tabs then."))
	run := p.Command("run", "indent it")
	rig.Must(t, run.Start())
	rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == 1 })
	screen := converse(t, p, "--continue")
	screen.See("> indent it", "in another process")
	screen.Type("with tabs\r")
	screen.See("Queued: with tabs")
	awaitMail(t, p)
	close(steered)
	screen.See("Tabs then.", "Completed", idle)
	rig.Must(t, run.Wait())
}

func TestGoingBackToAMessage(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "zero\n")
	p.Model.Play(Edit("a.txt", "zero", "one"), Say("Bow done."), Edit("a.txt", "one", "two"), Say("Stern done."), Say("Mast done."))
	screen := converse(t, p)
	say(screen, "paint the bow", "Bow done.")
	say(screen, "paint the stern", "Stern done.")
	say(screen, "/diff", "a.txt\n     1 - zero\n     1 + two")
	screen.Press("Escape", "Escape")
	screen.See("› 2. paint the stern")
	screen.Press("Enter")
	screen.See("› Files and conversation")
	screen.Press("Enter")
	screen.See("↶", "─\n> paint the stern\n─")
	rig.Equal(t, p.Read("a.txt"), "one\n")
	screen.Press("C-w")
	say(screen, "mast", "Mast done.")
	rig.Lacks(t, string(p.LastRequest().Body), "stern")
	once(t, screen.Scrollback(), "Bow done.", "Stern done.", "↶")
}

func TestPlanningRevisingAndStarting(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(
		Call("ask_user", "question", "Which name?", "choices", []string{"a", "b"}), MakePlan("Write a: test -f a"), Say("First plan."),
		MakePlan("Write b: test -f b"), Say("Second plan."), Write("b", "b\n"), Mark(1, "done"), Say("Written."),
	)
	screen := converse(t, p)
	screen.Press("BTab")
	screen.See("planning · scripted · read-only")
	screen.Type("make a file\r")
	screen.See("Which name?", "You Decide", ready)
	screen.Type("a short one\r")
	screen.See("[ ] Write a", "check: test -f a", "Start this plan?", ready)
	rig.Contains(t, string(p.LastRequest().Body), "a short one")
	screen.Type("name it b\r")
	screen.See("check: test -f b", "Start this plan?", ready)
	rig.Equal(t, p.Has("b"), false)
	screen.Type("1")
	screen.See("[x] Write b", "Written.", idle)
	rig.Equal(t, p.Read("b"), "b\n")
}

func TestAPlanFromTheCommandLineIsStartedAlone(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(MakePlan("Write a: test -f a"), Say("That is it."), Write("a", "a\n"), Mark(1, "done"))
	printed, err := p.Command("run", "--plan", "make a file").Output()
	rig.Must(t, err)
	once(t, string(printed), "[ ] 1. Write a", "check: test -f a", "agentd run --auto --resume", "agentd run --plan --resume")
	refusal, _ := p.Command("run", "--plan", "--auto", "make a file").CombinedOutput()
	rig.Contains(t, string(refusal), "do not go together")

	screen := converse(t, p, "--continue")
	screen.See("check: test -f a", ready)
	screen.Type("2")
	screen.See("Report: completed", "[x] Write a", idle)
	rig.Equal(t, p.Read("a"), "a\n")
}
