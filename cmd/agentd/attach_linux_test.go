package main

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAttachingInADumbTerminal(t *testing.T) {
	p := rig.NewProject(t)
	p.Env = append(p.Env, "TERM=dumb")
	p.Configure(rig.Seeing)
	shots := [][]byte{rig.PNG(40, 40, 1), rig.PNG(40, 40, 2), rig.PNG(40, 40, 3)}
	p.Write("first one.png", string(shots[0]))
	dropped := p.Write("../Screen Shot.png", string(shots[1]))
	late := p.Write("late.png", string(shots[2]))
	broken := p.Write("broken.png", string(shots[0][:900]))
	asked, steered := make(chan struct{}), make(chan struct{})
	p.Model.Play(Say("Noise.").After(func() { close(asked); <-steered }), Say("More noise."))

	term := inTerminal(t, p, "run")
	term.press("what is " + broken + "\n")
	rig.Contains(t, term.await("was not sent", 1), "broken PNG")
	term.press("/attach first one.png\n")
	term.await("goes with your next message", 1)
	term.press("what's in " + strings.ReplaceAll(dropped, " ", `\ `) + "?\n")
	<-asked
	term.press("and '" + late + "'\n")
	rig.Await(t, "the mail", func() bool { return p.Rows("inbox WHERE kind = 'steer'") == 1 })
	rig.Contains(t, agentd(p, "show").stdout, "Not read yet: and '"+late+"' [image: late.png]\n")
	close(steered)
	term.await("completed", 1)
	term.press("thanks\n")
	term.await("completed", 2)
	rig.Equal(t, []any{rig.ImagesIn(p.LastRequest()), len(p.Model.Requests())}, []any{shots, 3})
	term.press("\x04")
	rig.Equal(t, term.status(), 0)
}

func TestReasoningIsOneLiveLineInATerminal(t *testing.T) {
	p := rig.NewProject(t)
	answer := make(chan string)
	p.Model.Play(rig.Thinking(answer, "First.\n", strings.Repeat("and so on ", 9), "\n\x1b[2J the newest words"))
	term := inTerminal(t, p, "run", "think")
	term.await(`\x1b[2J the newest words`, 1)
	answer <- "Nine."
	screen := term.await("completed", 1)
	rig.Contains(t, screen, "∴ Thinking", "∴ Thought")
	rig.Lacks(t, screen, "\x1b[2J")
	before, _, _ := strings.Cut(screen, "Nine.")
	rig.Equal(t, []int{strings.Count(before, "\n"), term.status()}, []int{1, 0})
}
