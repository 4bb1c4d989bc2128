// Package terminal tests what agentd run leaves on a real screen.
package terminal

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent/present"
	"agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func converse(t *testing.T, p *rig.Project) *tmux.Screen {
	t.Helper()
	screen := tmux.Start(t, p, 80, 24, "agentd", "run")
	screen.See("\n>")
	return screen
}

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
			screen := converse(t, p)
			screen.Type("add\r")
			screen.See("That is all.")
			screen.Type(c.typed)
			screen.See(c.typed)
			close(done)
			screen.See("completed")
			if c.erased {
				rig.Contains(t, screen.Text(), "> add\n", "∴ Thought\nNine.\n")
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
	screen := converse(t, p)
	screen.Type("add\r")
	thoughts <- "First."
	screen.See("First.")
	row := strings.Repeat("0123456789", 8)
	screen.Type(row + "and more")
	screen.See("and more")
	thoughts <- " Second."
	close(thoughts)
	screen.See("completed")
	rig.Contains(t, screen.Text(), "First.\n"+row+"\nand more")

	screen.Press("C-u")
	screen.Type("once more\r")
	screen.See("Ten.")
	rig.Contains(t, string(p.LastRequest().Body), "once more")
	rig.Lacks(t, string(p.LastRequest().Body), "0123456789")
}

func TestSwitchingTheModelAndItsEffort(t *testing.T) {
	p := rig.NewProject(t)
	thoughts := make(chan string)
	p.Model.Play(rig.Pondering(thoughts, scripted.Say("Nine.")), scripted.Say("Ten."))
	screen := converse(t, p)
	for _, step := range [][2]string{
		{"/model", "goes to scripted, with effort default."},
		{"/effort lots", "not one of the efforts"},
		{"/model large add", "takes one name"},
		{"/model large", "goes to large, with effort default."},
		{"/effort high", "goes to large, with effort high."},
	} {
		screen.Type(step[0] + "\r")
		screen.See(step[1])
	}
	screen.Type("add\r")
	thoughts <- "First."
	screen.Type("/model small\r")
	screen.See("goes to small")
	close(thoughts)
	screen.See("completed")
	screen.Type("more\r")
	screen.See("Ten.")

	events, err := p.Command("show", "--json").Output()
	rig.Must(t, err)
	rig.Contains(t, string(events), `"model":"large","effort":"high"`, `"model":"small","effort":"high"`)
	rig.Lacks(t, string(events), "/model", "/effort")
	rig.Equal(t, len(p.Model.Requests()), 2)
}

func TestACustomCommandWinsOverASwitch(t *testing.T) {
	p := rig.NewProject(t)
	p.Write(".agentd/commands/model.md", "Draw the data model of $ARGUMENTS")
	p.Model.Play(scripted.Say("Drawn."))
	screen := converse(t, p)
	screen.Type("/model orders\r")
	screen.See("Drawn.")
	rig.Contains(t, string(p.LastRequest().Body), "Draw the data model of orders")
}
