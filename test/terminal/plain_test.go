package terminal

// These tests are of plain lines: agentd run TASK, and the conversation in a dumb terminal.

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent/present"
	"agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestTextThatTurnsOutToBeReasoning(t *testing.T) {
	var long strings.Builder
	for i := range 40 {
		fmt.Fprintf(&long, "Hmm %d.\n", i)
	}
	for name, c := range map[string]struct {
		musing, typed string
		erased        bool
	}{
		"short":         {musing: "Hmm, a sum — so.\n\tHmm. " + strings.Repeat("and on ", 20) + "\nThat is all.\n", erased: true},
		"a full row":    {musing: "Hmm" + strings.Repeat("m", 77) + "\n" + strings.Repeat("so ", 20) + "That is all.\n", erased: true},
		"scrolled away": {musing: long.String() + "That is all.\n"},
		"wide letters":  {musing: "Hmm " + strings.Repeat("考え", 30) + "\nThat is all.\n"},
		"typed under":   {musing: "Hmm.\nThat is all.\n", typed: "my words"},
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			done := make(chan struct{})
			p.Model.Play(rig.Musing(c.musing, done, "Nine."))
			screen := start(t, p, 80, 24, "run", "add")
			screen.See("That is all.")
			screen.Type(c.typed)
			screen.See(c.typed)
			close(done)
			screen.See("completed")
			if c.erased {
				rig.Contains(t, screen.Text(), "∴ Thought\nNine.\n")
				rig.Lacks(t, screen.Text(), "Hmm", "That is all", present.WasReasoning)
			} else {
				rig.Contains(t, screen.Text(), "That is all.\n"+c.typed+"∴ "+present.WasReasoning+"\nNine.\n")
			}
		})
	}
}

func TestAPipeIsToldThatTextWasReasoning(t *testing.T) {
	p := rig.NewProject(t)
	done := make(chan struct{})
	close(done)
	p.Model.Play(rig.Musing("Hmm.", done, "Nine."))
	stdout, err := p.Command("run", "add").Output()
	rig.Must(t, err)
	rig.Contains(t, string(stdout), "Hmm.\n∴ "+present.WasReasoning+"\nNine.\n")
}

func TestAMessageThatWrapsStaysVisibleAndCanBeErased(t *testing.T) {
	p := rig.NewProject(t)
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, scripted.Say("Nine.")), scripted.Say("Ten."))
	screen := start(t, p, 80, 24, "run", "add")
	thoughts <- "First."
	screen.See("First.")
	row := strings.Repeat("0123456789", 8)
	screen.Type(row + "and more")
	screen.See("and more")
	thoughts <- " Second."
	rig.Contains(t, screen.Text(), "First.\n"+row+"\nand more")

	screen.Press("C-u")
	screen.Type("once more\r")
	awaitMail(t, p)
	close(thoughts)
	screen.See("Ten.")
	rig.Contains(t, string(p.LastRequest().Body), "once more")
	rig.Lacks(t, string(p.LastRequest().Body), "0123456789")
}

func TestPlainLinesSayWhatAnUndoDidAndKeepAPlanWaiting(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(scripted.MakePlan("Write a"), scripted.Say("Ready."), scripted.Write("early", ""), scripted.Say("Still ready."), scripted.Write("a", ""), scripted.Say("Written."))
	rig.Must(t, p.Command("run", "--plan", "add a").Run())
	screen := tmux.Start(t, p, 100, 60, "TERM=dumb", "agentd", "--continue")
	screen.See("/help lists")
	screen.Type("keep it short\r")
	screen.See("Still ready.", "To revise it")
	screen.Type("/start\r")
	screen.See("Written.", "completed in")
	screen.Type("/undo\r")
	screen.See("removed a")
	rig.Equal(t, p.Has("early"), false)
}
